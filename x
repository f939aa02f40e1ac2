#!/usr/bin/env bash
# Sets up, builds and tests ptxforge. Tools that are already there are used if
# they fit; others come from Debian's packages, or go into build/toolchains.

set -euo pipefail

usage() {
  cat <<'END'
usage: ./x COMMAND

  build                 build optimized programs in build/bin
  demo                  build, and compile the Rust example to PTX
  test [PATH] [ARG...]  build, and run the lit suite or a part of it, such as
                        test/driver; ARGs go to lit
  bench [NAME] [ARG...] run the benchmark links (default), scale, kernels or
                        compile; needs micromamba to fetch llvm-bitcode-linker
  lint [NAME...]        run the checks format, python, shell, rust and tidy

Each command installs what it lacks, and says so first. CMAKE_ARGS holds
further arguments for cmake.
END
}

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
BUILD=$ROOT/build
TOOLCHAINS=$BUILD/toolchains
LLVM_MAJOR=22
OLDEST_RUST_MINOR=95
PEER_RUST=1.96.0

say() { printf 'x: %s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}
have() { command -v "$1" >/dev/null; }

# Installs those of the Debian packages that are missing, and removes none.
install_debian() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  have apt-get || die "please install this system's packages for: ${missing[*]}"
  if ((EUID != 0)); then
    have sudo || die "please run, as root: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "installing Debian's ${missing[*]}"
  "${apt[@]}" update || say "going on with the package lists at hand"
  "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}" >/dev/null
}

# install_conda NAME PACKAGE...: installs into build/toolchains/NAME, once.
install_conda() {
  local prefix=$TOOLCHAINS/$1
  shift
  [[ -e $prefix/.complete ]] && return
  have micromamba || die "micromamba is needed, to install conda-forge's $*"
  say "installing conda-forge's $* into $prefix"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "$@" >/dev/null
  touch "$prefix/.complete"
}

# Sets LLVM to the prefix of an LLVM of the right version with all these files.
find_llvm() {
  local config file
  for config in "${LLVM_CONFIG:-llvm-config}" "llvm-config-$LLVM_MAJOR"; do
    [[ $("$config" --version 2>/dev/null) == "$LLVM_MAJOR".* ]] || continue
    LLVM=$("$config" --prefix)
    for file; do
      [[ -e $LLVM/$file ]] || continue 2
    done
    return 0
  done
  return 1
}

need_build_tools() {
  local packages=() library
  local files=(bin/{clang++,ld.lld,lit,FileCheck} include/clang/Basic/Version.h
    lib/lib{LLVMNVPTXCodeGen.a,clangFrontend.a,clang-cpp.so})
  find_llvm "${files[@]}" ||
    packages+=({clang,lld}-"$LLVM_MAJOR" llvm-"$LLVM_MAJOR"-{dev,tools}
      libclang{-,-cpp}"$LLVM_MAJOR"-dev)
  have cmake || packages+=(cmake)
  have ninja || packages+=(ninja-build)
  have python3 || packages+=(python3)
  have c++ || packages+=(g++)
  for library in libz.a:zlib1g-dev libzstd.a:libzstd-dev; do
    [[ $(c++ -print-file-name="${library%:*}" 2>/dev/null) == /* ]] ||
      packages+=("${library#*:}")
  done
  install_debian "${packages[@]}"
  find_llvm "${files[@]}" || die "found no complete LLVM $LLVM_MAJOR"
}

# Whether this rustc can build core, as bitcode that our LLVM reads.
rust_fits() {
  local about sysroot
  about=$("$1" -vV 2>/dev/null) && sysroot=$("$1" --print=sysroot) &&
    [[ $about =~ release:\ 1\.([0-9]+).*LLVM\ version:\ ([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= OLDEST_RUST_MINOR && BASH_REMATCH[2] <= LLVM_MAJOR)) &&
    [[ -x $sysroot/bin/cargo && -d $sysroot/lib/rustlib/src/rust/library/core ]]
}

# Puts a Rust that fits first on PATH, without the programs that lie beside it.
find_rust() {
  local rustc sysroot tool
  rust_fits rustc && return
  while read -r rustc; do
    rust_fits "$rustc" || continue
    sysroot=$("$rustc" --print=sysroot)
    rm -rf "${TOOLCHAINS:?}/bin"
    mkdir -p "$TOOLCHAINS/bin"
    for tool in "$sysroot"/bin/{rustc,cargo,rustfmt}; do
      [[ ! -x $tool ]] || ln -s "$tool" "$TOOLCHAINS/bin"
    done
    PATH=$TOOLCHAINS/bin:$PATH
    say "using $rustc; to do so by hand, put $TOOLCHAINS/bin first on PATH"
    return
  done < <(
    type -ap rustc
    printf '%s\n' "${RUSTUP_HOME:-$HOME/.rustup}"/toolchains/*/bin/rustc \
      "$TOOLCHAINS"/{debian-rust/usr,rust}/bin/rustc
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
  say "found no Rust 1.$OLDEST_RUST_MINOR or later with rust-src and at most LLVM $LLVM_MAJOR"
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

# Sets CUDA_PATH. Fails if there is no toolkit and no way to get one.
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
  install_conda cuda cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev libcurand-dev
  export CUDA_PATH=$TOOLCHAINS/cuda
}

# configure FOLDER CMAKE-ARG...
configure() {
  local folder=$1 first=()
  shift
  if [[ ! -e $folder/build.ninja && ! -e $folder/Makefile ]]; then
    first=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_DIR="$LLVM/lib/cmake/llvm"
      -DCMAKE_C_COMPILER="$LLVM/bin/clang" -DCMAKE_CXX_COMPILER="$LLVM/bin/clang++")
    ! have ccache || first+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$ROOT" -B "$folder" --log-level=WARNING "${first[@]}" "$@" >/dev/null
}

command_build() {
  local more
  read -ra more <<<"${CMAKE_ARGS:-}"
  need_build_tools
  configure "$BUILD" "${more[@]}"
  cmake --build "$BUILD" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

command_demo() {
  local ptx=$BUILD/demo.ptx
  need_rust
  command_build
  say "compiling examples/cargo; the first run also builds core"
  "$BUILD/bin/ptxcc" "$ROOT/examples/cargo/Cargo.toml" --target-cpu=sm_90 -o "$ptx"
  say "wrote $ptx, with these kernels:"
  sed -n 's/^\.visible \.entry \([^(]*\).*/  \1/p' "$ptx"
}

command_test() {
  local part=test
  if [[ ${1:-} == test/* ]]; then
    part=$1
    shift
  fi
  need_rust
  if find_cuda; then
    say "using the CUDA toolkit in $CUDA_PATH"
  elif have micromamba; then
    install_cuda
  else
    say "found no CUDA toolkit: the tests that need one will be skipped"
  fi
  command_build
  [[ -e $("$LLVM/bin/clang" --rtlib=compiler-rt -print-libgcc-file-name) ]] ||
    install_debian "libclang-rt-$LLVM_MAJOR-dev"
  "$LLVM/bin/lit" -sv "$BUILD/$part" "$@"
}

command_bench() {
  local name=links
  if [[ ${1:--} != -* ]]; then
    name=$1
    shift
  fi
  [[ -e $ROOT/test/bench/$name.py ]] || die "no benchmark is called $name"
  install_peer_rust
  find_cuda || install_cuda
  command_build
  # llvm-bitcode-linker looks on PATH for the LLVM tools that came with it.
  local tools=("$TOOLCHAINS"/rust/lib/rustlib/*/bin)
  PATH=$BUILD/bin:$TOOLCHAINS/rust/bin:${tools[0]}/self-contained:${tools[0]}:$PATH:$LLVM/bin:$CUDA_PATH/bin \
    python3 -B "$ROOT/test/bench/$name.py" "$@"
}

main() {
  case ${1:-} in
  build | demo | test | bench) "command_$1" "${@:2}" ;;
  lint) exec "$ROOT/.ci/lint" "${@:2}" ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 1
    ;;
  esac
}

# The scripts in .ci use the functions above.
[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
