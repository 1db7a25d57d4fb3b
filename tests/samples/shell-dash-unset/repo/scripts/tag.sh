#!/bin/sh
set -u
echo "tagging $RELEASE_TAG"
