#!/bin/bash
for name in api web; do
  echo "building $name"
fi
