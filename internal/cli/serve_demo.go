package cli

import "joorsync/internal/config"

// No role starts with the demo's settings. Other commands run, to be tried on the demo.

func (serveCmd) Validate() error   { return config.ReadEnvironment().RefuseDemo() }
func (ingressCmd) Validate() error { return config.ReadEnvironment().RefuseDemo() }
func (workerCmd) Validate() error  { return config.ReadEnvironment().RefuseDemo() }
