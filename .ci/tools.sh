# shellcheck shell=bash
# How the steps install what they need. Source it in the repository's root.

# from_apt PACKAGE...
from_apt() {
  dpkg --status "$@" >/dev/null 2>&1 && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  [[ $EUID == 0 ]] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "$@" >/dev/null
}

# from_conda NAME PACKAGE... puts the packages' programs first on PATH.
from_conda() {
  local folder=$PWD/target/ci/$1
  shift
  if [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]]; then
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
    echo "$*" >"$folder/installed"
  fi
  PATH=$folder/bin:$PATH
}

# A Rust that can compile for the other systems, and the options that make that quick.
use_cross_rust() {
  local version=1.96.0
  from_conda rust {rust,rust-src,rust-std-aarch64-apple-darwin,rust-std-x86_64-pc-windows-msvc}=$version
  export CARGO_TARGET_DIR=$PWD/target/ci/cross CARGO_PROFILE_DEV_OPT_LEVEL=0
}
