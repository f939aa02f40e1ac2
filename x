#!/usr/bin/env bash
# Sets up, builds and tests ptxforge. Tools that are already there are used if
# they fit; others come from Debian's packages, or go into build/toolchains.

set -euo pipefail

usage() {
  cat <<'END'
usage: ./x COMMAND

  build                 build optimized programs in build/bin
  demo                  build, compile two Rust examples to PTX, and run one
                        if there is a GPU
  test [PATH...] [ARG...]
                        build, and run the lit suite or parts of it, such as
                        test/driver; ARGs go to lit
  package               leave a tarball and a .deb, on LLVM 23, in build/packages
  sid COMMAND           run build, demo or test in Debian sid, on LLVM 23 and
                        the newest Rust; the programs go into build/sid/bin
  bench [NAME] [ARG...] run the benchmark links (default), relink, scale,
                        kernels, peers, compile, programs or launch; needs
                        micromamba to fetch llvm-bitcode-linker
  lint [NAME...]        run format, includes, python, shell, rust and tidy

Each command installs what it lacks, and says so first. CMAKE_ARGS holds
further arguments for cmake.
END
}

# shellcheck source=scripts/toolchains.sh
source "$(dirname "${BASH_SOURCE[0]}")/scripts/toolchains.sh"
# shellcheck source=scripts/debian.sh
source "$ROOT/scripts/debian.sh"

BUILD=${PTXFORGE_BUILD:-$ROOT/build}

# configure FOLDER CMAKE-ARG...
configure() {
  local folder=$1 first=() before
  shift
  before=$(sed -n 's/^LLVM_DIR:[A-Z]*=//p' "$folder/CMakeCache.txt" 2>/dev/null) || true
  if [[ $before && ! $before -ef $LLVM/lib/cmake/llvm && $* != *LLVM_DIR* ]]; then
    say "configuring $folder afresh, for the LLVM in $LLVM"
    rm -rf "$folder"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile}
  fi
  if [[ ! -e $folder/build.ninja && ! -e $folder/Makefile ]]; then
    first=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_DIR="$LLVM/lib/cmake/llvm"
      -DCMAKE_C_COMPILER="$LLVM/bin/clang" -DCMAKE_CXX_COMPILER="$LLVM/bin/clang++")
    ! have ccache || first+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$ROOT" -B "$folder" --log-level=WARNING "${first[@]}" "$@" >/dev/null
}

# build TARGET...
build() {
  local more
  read -ra more <<<"${CMAKE_ARGS:-}"
  configure "$BUILD" "${more[@]}"
  cmake --build "$BUILD" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

command_build() {
  need_build_tools
  build all
}

command_demo() {
  local ptx=$BUILD/demo.ptx program=$BUILD/word-count.ptx gpu=sm_90
  need_build_tools
  need_rust
  build ptxcc ptxld ptxrun
  ! nvidia-smi -L &>/dev/null || gpu=native
  say "compiling examples/cargo; the first run also builds core"
  "$BUILD/bin/ptxcc" "$ROOT/examples/cargo/Cargo.toml" --target-cpu=$gpu -o "$ptx"
  say "wrote $ptx, with these kernels:"
  sed -n 's/^\.visible \.entry \([^(]*\).*/  \1/p' "$ptx"
  say "compiling examples/word-count; the first run also builds std"
  "$BUILD/bin/ptxcc" "$ROOT/examples/word-count/src/main.rs" --target-cpu=$gpu -o "$program"
  local run=("$BUILD/bin/ptxrun" "$program" "$ROOT/LICENSE")
  if [[ $gpu == native ]]; then
    say "running it on the GPU"
    "${run[@]}"
  else
    say "nvidia-smi finds no GPU, so it is not run; with one, this runs it: ${run[*]}"
  fi
}

command_test() {
  local parts=()
  while [[ ${1:-} == test/* ]]; do
    parts+=("$BUILD/$1")
    shift
  done
  need_build_tools
  need_test_tools
  need_rust
  want_cuda
  # The launchers do not depend on LLVM's version.
  [[ $BUILD == "$ROOT/build/sid" ]] || want_launch_libraries
  build all
  "$LLVM/bin/lit" -sv "${parts[@]:-$BUILD/test}" "$@"
}

command_package() {
  local folder=$ROOT/build/packages LLVM_MAJORS=("${LLVM_MAJORS[0]}")
  if ! find_complete_llvm; then
    [[ $BUILD != "$ROOT/build/sid" ]] || die "Debian sid has no LLVM ${LLVM_MAJORS[0]}"
    say "found no LLVM ${LLVM_MAJORS[0]}: building in Debian sid"
    install_in sid need_build_tools
    in_sid ./x package
    return
  fi
  need_build_tools
  build ptxcc ptxld ptxrun ptxforge_host
  rm -rf "$folder"
  cpack --config "$BUILD/CPackConfig.cmake" -B "$folder" >/dev/null
  rm -rf "$folder/_CPack_Packages"
  say "wrote" "$folder"/*
}

command_sid() {
  case ${1:-} in
  build) install_in sid need_build_tools ;;
  demo) install_in sid need_build_tools install_newest_rust ;;
  test)
    want_cuda
    install_in sid need_build_tools install_newest_rust need_test_tools
    ;;
  *) die "sid takes build, demo or test" ;;
  esac
  in_sid ./x "$@"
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
  [[ $name != links || -x $LLVM/bin/clang-nvlink-wrapper ]] ||
    install_debian "clang-tools-$LLVM_MAJOR"
  # llvm-bitcode-linker looks on PATH for the LLVM tools that came with it.
  local tools=("$TOOLCHAINS"/rust/lib/rustlib/*/bin)
  PATH=$BUILD/bin:$TOOLCHAINS/rust/bin:${tools[0]}/self-contained:${tools[0]}:$PATH:$LLVM/bin:$CUDA_PATH/bin \
    python3 -B "$ROOT/test/bench/$name.py" "$@"
}

main() {
  case ${1:-} in
  build | demo | test | package | sid | bench) "command_$1" "${@:2}" ;;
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
