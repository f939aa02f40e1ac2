# shellcheck shell=bash
# Finds the tools that the project is built and tested with. Those that are
# missing come from Debian's packages, or go into build/toolchains.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLCHAINS=$ROOT/build/toolchains
# Newest first.
LLVM_MAJORS=(23 22)
OLDEST_RUST=1.95.0
PEER_RUST=1.96.0

say() { printf 'x: %s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}
have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    have sudo || die "please run, as root: $*"
    sudo "$@"
  fi
}

apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"; }

update_debian() {
  [[ -n ${UPDATED_DEBIAN:-} ]] || apt_get update || say "going on with the package lists at hand"
  UPDATED_DEBIAN=1
}

# Installs those of the Debian packages that are missing, and removes none.
install_debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "${package%/*}" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  have apt-get || die "please install this system's packages for: ${missing[*]}"
  ((EUID == 0)) || have sudo || die "please run, as root: apt-get install ${missing[*]}"
  say "installing Debian's ${missing[*]}"
  update_debian
  apt_get install -y --no-remove --no-install-recommends "${missing[@]}" >/dev/null
}

# install_conda NAME PACKAGE...: makes build/toolchains/NAME hold the packages.
install_conda() {
  local prefix=$TOOLCHAINS/$1
  shift
  [[ $(cat "$prefix/.complete" 2>/dev/null) == "$*" ]] && return
  have micromamba || die "micromamba is needed, to install conda-forge's $*"
  say "installing conda-forge's $* into $prefix"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "$@" >/dev/null
  echo "$*" >"$prefix/.complete"
}

# Sets LLVM and LLVM_MAJOR to the prefix and the version of the newest LLVM that
# has all these files. One that LLVM_CONFIG names comes first.
find_llvm() {
  local config file major configs=("${LLVM_CONFIG:-}")
  for major in "${LLVM_MAJORS[@]}"; do
    [[ $(llvm-config --version 2>/dev/null) != "$major".* ]] || configs+=(llvm-config)
    configs+=("llvm-config-$major")
  done
  for config in "${configs[@]}"; do
    major=$("$config" --version 2>/dev/null) || continue
    LLVM_MAJOR=${major%%.*}
    [[ " ${LLVM_MAJORS[*]} " == *" $LLVM_MAJOR "* ]] || continue
    LLVM=$("$config" --prefix)
    for file; do
      [[ -e $LLVM/$file ]] || continue 2
    done
    return 0
  done
  return 1
}

find_complete_llvm() {
  find_llvm bin/{clang++,ld.lld,lit,FileCheck} include/clang/Basic/Version.h \
    lib/lib{LLVMNVPTXCodeGen.a,clangFrontend.a,clang-cpp.so}
}

# Prints the newest version of LLVM that Debian offers, or else the oldest.
offered_llvm() {
  local major
  for major in "${LLVM_MAJORS[@]}"; do
    ! apt-cache show "llvm-$major-dev" 2>/dev/null | grep '^Package' >/dev/null || break
  done
  echo "$major"
}

need_build_tools() {
  local packages=() library major
  if ! find_complete_llvm; then
    say "found no complete LLVM $(printf '%s\n' "${LLVM_MAJORS[@]}" | paste -sd/)"
    if have apt-get && { ((EUID == 0)) || have sudo; }; then update_debian; fi
    major=$(offered_llvm)
    packages+=({clang,lld}-"$major" llvm-"$major"-{dev,tools} libclang{-,-cpp}"$major"-dev)
  fi
  have cmake || packages+=(cmake)
  have ninja || packages+=(ninja-build)
  have python3 || packages+=(python3)
  have c++ || packages+=(g++)
  for library in libz.a:zlib1g-dev libzstd.a:libzstd-dev; do
    [[ $(c++ -print-file-name="${library%:*}" 2>/dev/null) == /* ]] ||
      packages+=("${library#*:}")
  done
  install_debian "${packages[@]}"
  find_complete_llvm || die "found no complete LLVM"
}

# What the tests run beside the build tools, Rust and CUDA.
need_test_tools() {
  local packages=()
  have git || packages+=(git)
  have make || packages+=(make)
  have ccache || packages+=(ccache)
  [[ -e $("$LLVM/bin/clang" --rtlib=compiler-rt -print-libgcc-file-name) ]] ||
    packages+=("libclang-rt-$LLVM_MAJOR-dev")
  install_debian "${packages[@]}"
}

# Whether this rustc can build core, as bitcode that our LLVM reads.
rust_fits() {
  local about sysroot oldest=${OLDEST_RUST#*.}
  about=$("$1" -vV 2>/dev/null) && sysroot=$("$1" --print=sysroot) &&
    [[ $about =~ release:\ 1\.([0-9]+).*LLVM\ version:\ ([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= ${oldest%.*} && BASH_REMATCH[2] <= LLVM_MAJOR)) &&
    [[ -x $sysroot/bin/cargo && -d $sysroot/lib/rustlib/src/rust/library/core ]]
}

# Puts this rustc's Rust first on PATH, without the programs that lie beside it.
use_rust() {
  local sysroot tool
  sysroot=$("$1" --print=sysroot)
  rm -rf "${TOOLCHAINS:?}/bin"
  mkdir -p "$TOOLCHAINS/bin"
  for tool in "$sysroot"/bin/{rustc,cargo,rustfmt}; do
    [[ ! -x $tool ]] || ln -s "$tool" "$TOOLCHAINS/bin"
  done
  PATH=$TOOLCHAINS/bin:$PATH
  say "using $1; to do so by hand, put $TOOLCHAINS/bin first on PATH"
}

find_rust() {
  local rustc
  rust_fits rustc && return
  while read -r rustc; do
    rust_fits "$rustc" || continue
    use_rust "$rustc"
    return
  done < <(
    type -ap rustc
    printf '%s\n' "${RUSTUP_HOME:-$HOME/.rustup}"/toolchains/*/bin/rustc \
      "$TOOLCHAINS"/{debian-rust/usr,rust,oldest-rust}/bin/rustc
  )
  return 1
}

# Debian's rustc-web conflicts with its rustc and rustup. Unpacked, it does not.
unpack_debian_rust() {
  local folder=$TOOLCHAINS/debian-rust package libraries
  say "unpacking Debian's rustc-web into $folder"
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && apt-get -qq download {rustc,cargo}-web rust-web-src \
    libstd-rust-web-dev "$(apt-cache depends libstd-rust-web-dev |
      sed -n 's/^ *Depends: //p')") || return
  mapfile -t libraries < <(
    for package in "$folder"/*.deb; do
      dpkg-deb -x "$package" "$folder"
      dpkg-deb -f "$package" Depends
    done | tr , '\n' | awk 'NF && $1 !~ /rust/ { print $1 }' | sort -u
  )
  rm "$folder"/*.deb
  install_debian patchelf "${libraries[@]}" &&
    patchelf --set-rpath "$(dirname "$folder"/usr/lib/*/librustc_driver-*.so)" \
      "$folder/usr/bin/rustc"
}

need_rust() {
  find_rust && return
  say "found no Rust ${OLDEST_RUST%.*} or later with rust-src and at most LLVM $LLVM_MAJOR"
  if have apt-get; then
    install_debian rustc-web cargo-web rust-web-src || unpack_debian_rust || true
    find_rust && return
  fi
  have micromamba || die "please install one, as by:" \
    "rustup toolchain install $PEER_RUST --component rust-src"
  install_peer_rust
  find_rust
}

install_peer_rust() {
  install_conda rust "rust=$PEER_RUST" "rust-src=$PEER_RUST"
}

install_oldest_rust() {
  install_conda oldest-rust "rust=$OLDEST_RUST" "rust-src=$OLDEST_RUST"
}

# Sets CUDA_PATH, if the machine has a toolkit.
find_cuda() {
  local root
  for root in "${CUDA_PATH:-}" "${CUDA_HOME:-}" \
    "$(dirname "$(realpath "$(command -v ptxas || echo /)")")/.." \
    /usr/local/cuda /opt/cuda; do
    if [[ -x $root/bin/ptxas && -d $root/nvvm/libdevice ]]; then
      CUDA_PATH=$(realpath "$root")
      export CUDA_PATH
      return
    fi
  done
  return 1
}

install_cuda() {
  install_conda cuda cuda-version=13.0 libcurand-dev \
    cuda-{nvcc-impl,cudart-dev,driver-dev,nvdisasm,cuobjdump}
  export CUDA_PATH=$TOOLCHAINS/cuda
}

# What the launchers stand on: cudarc, in cargo's own cache, and cuda.core.
want_launch_libraries() {
  local python=$TOOLCHAINS/python wanted=(cuda-core==1.3.1 cuda-bindings==13.5.1 flit_core numpy)
  local fetch=(cargo fetch -q --manifest-path "$ROOT/runtime/host/rust/ptxforge-launch/Cargo.toml")
  "${fetch[@]}" --offline 2>/dev/null || { say "fetching cudarc" && "${fetch[@]}"; } ||
    say "could not fetch cudarc: the tests that need it will be skipped"
  [[ $(cat "$python/.complete" 2>/dev/null) != "${wanted[*]}" ]] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || install_debian python3-venv
  say "installing ${wanted[*]} into $python"
  if python3 -m venv --clear "$python" && "$python/bin/pip" install -q "${wanted[@]}"; then
    echo "${wanted[*]}" >"$python/.complete"
  else
    say "could not install cuda.core: the tests that need it will be skipped"
  fi
}

# Sets CUDA_PATH, unless there is no toolkit and no way to get one.
want_cuda() {
  if find_cuda; then
    say "using the CUDA toolkit in $CUDA_PATH"
  elif have micromamba; then
    install_cuda
  else
    say "found no CUDA toolkit: the tests that need one will be skipped"
  fi
}
