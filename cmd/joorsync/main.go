// Command joorsync mirrors a JOOR product catalog in PostgreSQL.
package main

import (
	"os"

	"joorsync/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
