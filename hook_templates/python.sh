#!/bin/sh
# Written by casan init. The Python with which coding clients start casan.
exec @PYTHON@ "$@"
