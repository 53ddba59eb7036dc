# Sourced by the other scripts: the Debian 12 packages that smelt needs, and how to get them.

build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libcli11-dev libfmt-dev nlohmann-json3-dev libssl-dev musl-dev libutf8proc-dev libglm-dev libfast-float-dev
  libhwy-dev libspng-dev libjpeg62-turbo-dev libwebp-dev libtiff-dev libstb-dev liblcms2-dev
  libastcenc-dev libdeflate-dev libzstd-dev libsqlite3-dev
  libre2-dev libeigen3-dev liblua5.4-dev libmeshoptimizer-dev libdraco-dev libpugixml-dev
  libyaml-dev libxxhash-dev zlib1g-dev libcurl4-openssl-dev
  libflac-dev libopus-dev libogg-dev libvorbis-dev libmp3lame-dev libebur128-dev
  libharfbuzz-dev libfreetype-dev libbrotli-dev libtinyexr-dev
  libcpp-httplib-dev ca-certificates
)
inspector_packages=(nodejs npm)
test_packages=(
  git libgtest-dev libgmock-dev librapidcheck-dev clang-format-19 clang-tidy-19 clang-19 libclang-rt-19-dev llvm-19
  chromium astcenc groff-base python3 procps g++-mingw-w64-x86-64-posix
)

full_test_packages=(curl slurmctld slurmd slurm-client)
release_packages=(g++ cmake ninja-build ccache pkg-config make perl tcl nasm dpkg-dev xz-utils zip ca-certificates)
platform_test_packages=(wine wine64 qemu-user)

# Installs those of the named packages that are missing, and says so first.
install_missing() {
  local package missing=() sudo=()
  for package in "$@"; do
    case $package in
      # Node often comes from a version manager, which dpkg does not know.
      nodejs | npm) command -v npm >/dev/null && continue ;;
    esac
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "smelt needs these Debian packages and will install them now: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs the npm packages of the folder $1 unless its lock file is already satisfied.
install_npm_packages() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return 0
  echo "smelt needs the npm packages of $1/package.json and will install them now" >&2
  npm ci --prefix "$1" --no-audit --no-fund --loglevel=error >&2
}

# Puts `weed`, the S3 server of the full tests, on the PATH. Debian does not package it.
install_seaweedfs() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/smelt/seaweedfs
  PATH=$PATH:$prefix/bin
  command -v weed >/dev/null && return 0
  if ! command -v micromamba >/dev/null; then
    echo "the S3 tests need SeaweedFS: install micromamba, with which this script fetches it, or put \`weed\` on the PATH" >&2
    return 1
  fi
  echo "smelt needs SeaweedFS from conda-forge and will install it now, in $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge seaweedfs >&2
}
