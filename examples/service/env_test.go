package main

import _ "github.com/cleat-go/cleat/internal/testenv" // turns the cache off
