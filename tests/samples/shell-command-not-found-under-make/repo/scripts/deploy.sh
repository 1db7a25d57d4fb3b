#!/bin/bash
set -e
echo "deploying"
rsyncc -a build/ release/
