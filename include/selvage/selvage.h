/* All of Selvage's C API. */
#ifndef SELVAGE_SELVAGE_H
#define SELVAGE_SELVAGE_H

#include <selvage/audit.h>
#include <selvage/bytes.h>
#include <selvage/key.h>
#include <selvage/receipt.h>
#include <selvage/results.h>
#include <selvage/seal.h>
#include <selvage/status.h>
#include <selvage/trust.h>
#include <selvage/version.h>

#endif
