#!/bin/zsh
echo "cleaning"
rm build/*.tmp
