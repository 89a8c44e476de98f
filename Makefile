.PHONY: install test check

# Builds Helm and puts `helm` on PATH.
install:
	node scripts/bootstrap.mjs ready
	npm link --ignore-scripts

test:
	npm test

# Biome, tsc, dependency-cruiser and knip.
check:
	npm run check
