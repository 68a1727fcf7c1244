#!/bin/sh
# Creates Temporal's tables, or upgrades them to the image's version. Safe to repeat.
set -eu

upgrade() {
	temporal-sql-tool --database "$1" setup-schema --version 0.0
	temporal-sql-tool --database "$1" update-schema --schema-name "postgresql/v12/$2"
}

upgrade temporal temporal
upgrade temporal_visibility visibility
