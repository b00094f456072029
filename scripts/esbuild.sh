# shellcheck shell=bash
# How TypeScript is bundled.

PATH=$PWD/node_modules/.bin:$PATH

bundle() {
  esbuild --bundle --minify --format=esm --target=es2022 --log-level=warning \
    --alias:regscope-glue=./web/glue/index.ts --alias:regscope-storage=./web/glue/storage/index.ts "$@"
}

# usage: bundle_for_node SOURCE OUTPUT [OPTION..]
bundle_for_node() {
  bundle "$1" --platform=node --outfile="$2" "${@:3}"
}
