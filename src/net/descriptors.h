/* Room for a server's sockets. */
#ifndef SLV_NET_DESCRIPTORS_H
#define SLV_NET_DESCRIPTORS_H

#include <stddef.h>

/* Raises the process's limit to `wanted`, or warns that it cannot. */
void slv_allow_descriptors(size_t wanted, size_t connections);

#endif
