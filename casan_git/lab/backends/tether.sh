#!/bin/sh
# usage: tether.sh INSTANCE
# Deletes a Lima instance unless told `keep`. Standard input closes however the process at its other end dies.
trap '' HUP INT TERM
read -r word
[ "$word" = keep ] && exit
# limactl refuses to delete a clone that was cut short.
[ -e "${LIMA_HOME:?}/${1:?}/lima.yaml" ] || rm -rf "${LIMA_HOME:?}/${1:?}"
exec limactl delete --force "$1"
