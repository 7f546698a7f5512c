/* The certificates that an operator gives: in a file, or anywhere in a folder such as an MSP tree.
 */
#ifndef SLV_ENROL_CERTIFICATE_FILES_H
#define SLV_ENROL_CERTIFICATE_FILES_H

#include "base/bytes.h"

/* Appends the file's first certificate as tidy PEM. */
SLV_MUST_CHECK slv_status slv_certificate_file_read(const char *path, slv_writer *pem,
                                                    slv_error *err);

typedef struct slv_certificate_walk {
    /* Sets `taken` if the certificate is of use. A failure is a problem of that file. */
    slv_status (*visit)(void *context, const char *path, slv_view der, bool *taken, slv_error *err);
    void *context;
    size_t passed_over; /* files from which nothing was taken */
    size_t problems;    /* files that could not be read, each of them logged */
} slv_certificate_walk;

/* It leaves out hidden files, and the folders of an MSP tree that hold no identity. */
SLV_MUST_CHECK slv_status slv_certificates_walk(slv_certificate_walk *w, const char *folder,
                                                slv_error *err);

#endif
