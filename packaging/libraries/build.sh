# Sourced by scripts/release: runs the recipes for the chosen target, into $prefix.

# archive NAME [FLAG...] -- FILE...: compiles the files into libNAME.a. Most libraries need no more than this, and it is
# far quicker than their own checks of the compiler.
archive() {
  local name=$1 own=() file objects=()
  shift
  while [[ $1 != -- ]]; do own+=("$1") && shift; done
  for file in "${@:2}"; do
    objects+=("$work/$name/$(tr / _ <<<"${file%.*}")${object_suffix:-.o}")
    printf '%s\0' "$([[ $file == *.c && -z ${as_cpp:-} ]] && echo "$CC" || echo "$CXX")" "${objects[-1]}" "$file"
  done >"$work/jobs"
  mkdir -p "$work/$name"
  # shellcheck disable=SC2016
  xargs -0 -a "$work/jobs" -n3 -P "$jobs" bash -c 'exec "${@: -3:1}" "${@:1:$#-3}" -o "${@: -2}"' - \
    "${flags[@]}" -O2 -DNDEBUG -w -I"$prefix/include" "${own[@]}" -c
  rm -f "$prefix/lib/lib$name.a"
  "$AR" rcs "$prefix/lib/lib$name.a" "${objects[@]}"
}

# with_cmake TARGET [ARGUMENT...]: builds that target of the library's own CMake project, in $work.
with_cmake() {
  cmake -S . -B "$work" "${cmake_target[@]}" -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG -w" -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -Wno-dev "${@:2}"
  cmake --build "$work" --target "$1" -j "$jobs"
}

# headers FOLDER FILE...: installs them in that folder of include/.
headers() {
  mkdir -p "$prefix/include/$1"
  cp -rL "${@:2}" "$prefix/include/$1"
}

# provides PACKAGE LIBRARIES [CFLAGS]: describes the library to pkg-config. Its version goes into the keys of bakes.
provides() {
  printf 'Name: %s\nDescription: %s\nVersion: %s\nLibs: -L%s %s\nCflags: -I%s %s\n' "$1" "$1" "$version" \
    "$prefix/lib" "$2" "$prefix/include" "${3:-}" >"$prefix/lib/pkgconfig/$1.pc"
}

# Runs the recipe of a source package in its folder, unless neither has changed since it last did.
build_library() {
  local name=$1 version work=$cache/$target/work stamp=$prefix/stamps/$1 state status
  version=$(version_of_source "$name")
  state=$(echo "$version $CC ${flags[*]}" && declare -f "recipe_$name")
  [[ -f $stamp && $(<"$stamp") == "$state" ]] && return 0
  echo "Building $name $version for $target" >&2
  rm -rf "$work" && mkdir -p "$work"
  set +e
  (set -e && cd "$sources/$name" && "recipe_$name") >"$cache/$target/$name.log" 2>&1
  status=$?
  set -e
  ((status == 0)) || { tail -n 30 "$cache/$target/$name.log" >&2 && return 1; }
  cp "$sources/$name/debian/copyright" "$prefix/licences/$name"
  rm -rf "$work"
  echo "$state" >"$stamp"
}

# These have nothing to compile, so Debian's binary packages serve every target.
take_header_libraries() {
  local package version
  install_missing libcli11-dev libeigen3-dev libfast-float-dev libglm-dev nlohmann-json3-dev
  for package in libcli11-dev:CLI libeigen3-dev:eigen3/Eigen libfast-float-dev:fast_float libglm-dev:glm \
    nlohmann-json3-dev:nlohmann; do
    ln -sfn "/usr/include/${package#*:}" "$prefix/include/${package##*[:/]}"
    cp "/usr/share/doc/${package%:*}/copyright" "$prefix/licences/${package##*[:/]}"
  done
  for package in libcli11-dev:CLI11 libeigen3-dev:eigen3 libglm-dev:glm nlohmann-json3-dev:nlohmann_json; do
    version=$(dpkg-query -W -f '${Version}' "${package%:*}")
    provides "${package#*:}" ""
  done
}

build_libraries() {
  local name
  mkdir -p "$prefix"/{include,lib/pkgconfig,licences,stamps}
  take_header_libraries
  cat "${runtime_notices[@]}" >"$prefix/licences/compiler-runtime"
  for name in $(libraries_of_target); do
    fetch_source "$name"
    build_library "$name"
  done
  # Not every mirror has this source, and only one format needs it.
  if fetch_source astc-encoder; then
    build_library astc-encoder
  else
    echo "warning: building $target without astcenc, so its format ktx2-astc will fail" >&2
    install_missing libastcenc-dev
    rm -f "$prefix/stamps/astc-encoder"
    (work=$cache/$target/work version=absent && mkdir -p "$work" && recipe_astcenc-absent)
  fi
}
