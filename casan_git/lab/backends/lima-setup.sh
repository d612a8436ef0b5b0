#!/bin/sh
# usage: lima-setup.sh PACKAGE...
# Runs as root in the base instance, and prints what the instance then holds.
set -eu
export DEBIAN_FRONTEND=noninteractive
# A clone would upgrade itself under its workload.
systemctl mask --now apt-daily.timer apt-daily-upgrade.timer >&2
apt-get update </dev/null >&2
apt-get -o DPkg::Lock::Timeout=600 install --yes --no-install-recommends "$@" </dev/null >&2
echo overlay >/etc/modules-load.d/overlay.conf
# A network namespace does not cut vsock, which leads to the host.
echo 'install vsock /bin/false' >/etc/modprobe.d/no-vsock.conf
uname -m
dpkg-query --show
