#!/bin/bash
echo "importing"
sh -c 'kill -KILL $$'
echo "finished"
