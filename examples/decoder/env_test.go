package main

import _ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
