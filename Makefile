.PHONY: install test check docs

# Builds Helm and puts `helm` on PATH.
install:
	node scripts/bootstrap.mjs ready
	npm link --ignore-scripts

test:
	npm test

# Biome, tsc, dependency-cruiser, knip, and that docs/reference/ is up to date.
check:
	npm run check

# Writes docs/reference/.
docs:
	npm run docs
