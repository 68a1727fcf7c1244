package worker

import "go.temporal.io/sdk/worker"

func (d Deps) registerReconcile(_ worker.Registry) {}
