# shellcheck shell=bash
# Runs commands in another release of Debian, which is bootstrapped into
# build/toolchains. That is how Debian 12 comes by LLVM 23 and the newest Rust.

# bootstrap_debian SUITE
bootstrap_debian() {
  local folder=$TOOLCHAINS/$1
  [[ -e $folder/.complete ]] && return
  [[ -x /usr/sbin/debootstrap ]] || install_debian debootstrap
  say "bootstrapping Debian $1 into $folder"
  mkdir -p "$TOOLCHAINS"
  as_root rm -rf "$folder"
  as_root unshare --mount /usr/sbin/debootstrap --variant=minbase "$1" "$folder" >/dev/null
  # Its apt reaches the archive as this machine's does.
  apt-config dump Acquire::{http,https,Check-Date,Check-Valid-Until} |
    as_root tee "$folder/etc/apt/apt.conf.d/50host" >/dev/null
  as_root touch "$folder/.complete"
}

# enter_debian SUITE UID:GID COMMAND...: the checkout and the CUDA toolkit keep
# their paths there. The mounts are private, and end with the command.
enter_debian() {
  local name variables=(HOME=/tmp PATH=/usr/sbin:/usr/bin LANG=C.UTF-8)
  for name in TERM {http,https,no}_proxy CUDA_PATH CMAKE_{ARGS,BUILD_PARALLEL_LEVEL} \
    "${!PTXFORGE_@}"; do
    [[ ! -v $name ]] || variables+=("$name=${!name}")
  done
  # shellcheck disable=SC2016 # The inner shell expands these.
  as_root unshare --mount bash -euc '
    root=$1 checkout=$2 toolkit=$3 user=$4
    shift 4
    cp -L /etc/hosts /etc/resolv.conf "$root/etc"
    mount --rbind /dev "$root/dev"
    mount --rbind /proc "$root/proc"
    for folder in "$checkout" ${toolkit:+"$toolkit"}; do
      mount --bind -o X-mount.mkdir "$folder" "$root$folder"
    done
    exec chroot --userspec="$user" "$root" env -i -C "$checkout" "$@"
  ' - "$TOOLCHAINS/$1" "$ROOT" "${CUDA_PATH:-}" "$2" "${variables[@]}" "${@:3}"
}

# install_in SUITE FUNCTION...: calls these of the functions that install tools.
install_in() {
  bootstrap_debian "$1"
  # shellcheck disable=SC2016
  enter_debian "$1" 0:0 bash -c 'source ./x; for need; do "$need"; done; apt-get clean' \
    - "${@:2}"
}

# Runs a command in sid, where the build folder is build/sid.
in_sid() {
  PTXFORGE_BUILD=$ROOT/build/sid enter_debian sid "$EUID:$(id -g)" "$@"
}

# For sid, whose own Rust is older than that of the backports.
install_newest_rust() {
  sed -n 's/ sid / trixie-backports /p' /etc/apt/sources.list \
    >/etc/apt/sources.list.d/backports.list
  UPDATED_DEBIAN='' install_debian {rustc,cargo,rust-src}/trixie-backports
}

# CUDA's headers include the host's.
install_host_compiler() { install_debian g++; }
