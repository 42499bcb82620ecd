# shellcheck shell=bash
# What the scripts share. Source it; do not run it.

# shellcheck disable=SC2034 # the scripts that source this use it
cache=${CUBLAS_REPRO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cublas-repro}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 2; }
have() { command -v "$1" >/dev/null 2>&1; }

# Prints the comment that opens the calling script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

conda_client() {
  local client
  for client in micromamba mamba conda; do
    if have "$client"; then echo "$client"; return; fi
  done
  return 1
}

# install_once FOLDER COMMAND...: runs COMMAND to fill FOLDER, unless an earlier run finished doing so.
# Conda prefixes cannot be renamed into place, so a marker file tells a whole one from an interrupted one.
install_once() {
  local folder=$1
  shift
  mkdir -p "${folder%/*}"
  (
    flock 9
    [ ! -e "$folder/.complete" ] || exit 0
    rm -rf "$folder"
    say "installing into $folder"
    "$@" >&2 9>&- || { rm -rf "$folder"; die "could not install ${folder##*/}; check the version and the network"; }
    touch "$folder/.complete"
  ) 9>"${folder%/*}/.${folder##*/}.lock"
}

# conda_create PREFIX SPEC...
conda_create() {
  local client prefix=$1
  shift
  client=$(conda_client) || die "this needs micromamba, mamba or conda on PATH; none of them needs root to install"
  "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}
