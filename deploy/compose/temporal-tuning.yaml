# Temporal's dynamic configuration. The server does not start without this file.

# The check calls temporal.io.
frontend.enableServerVersionCheck: [value: false]

system.enableEagerWorkflowStart: [value: true]

# With one host, more partitions only forward tasks to each other.
matching.numTaskqueueReadPartitions: [value: 1]
matching.numTaskqueueWritePartitions: [value: 1]

# Parallel writes in each shard share PostgreSQL's flushes.
history.shardIOConcurrency: [value: 4]

# The UI and joorsync's commands share this limit, which is 10 a second by default.
frontend.namespaceRPS.visibility: [value: 200]
