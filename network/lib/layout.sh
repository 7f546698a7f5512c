# What differs between network/net in a checkout and selvage-net in PREFIX/share/selvage.
# TYPED_* are for the help: each as the user would type it.

TOP=$(dirname "$NETWORK_SOURCE")

if [[ -f $TOP/CMakeLists.txt ]]; then
    NET=net
    OWN_SELVAGE=$TOP/build/selvage
    DEFAULT_DIR=$TOP/build/network
    TYPED_NET=network/net TYPED_SELVAGE=build/selvage TYPED_DIR=build/network
else
    NET=selvage-net
    OWN_SELVAGE=$(realpath -m -- "$TOP/../../bin/selvage")
    DEFAULT_DIR=${XDG_STATE_HOME:-~/.local/state}/selvage/network
    TYPED_NET=$NET TYPED_SELVAGE=selvage TYPED_DIR=${XDG_STATE_HOME:-\~/.local/state}/selvage/network
fi
