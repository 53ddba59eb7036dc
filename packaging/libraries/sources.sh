# Sourced by scripts/release: fetches and unpacks Debian 12's source packages, into $sources/NAME.
# All targets are built from one copy, so they have the same versions.

# Runs apt-get or apt-cache on the machine's own Debian mirrors, as lists of sources. The machine's state is left alone.
private_apt() {
  "$1" -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$cache/apt/parts" -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt" "${@:2}"
}

list_sources() {
  mkdir -p "$cache"/apt/{parts,lists/partial,archives/partial}
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(ORIGIN) deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
    sed -n 's/^Debian \(.* main\)$/\1/p' | sort -u >"$cache/apt/parts/debian.list"
  private_apt apt-get update -qq
}

# A security update comes first. A mirror can list one before it has the files, and then the point release's serves.
fetch_source() {
  local name=$1 download=$sources/$1.download suite
  [[ -d $sources/$name ]] && return 0
  [[ -n ${sources_are_listed:-} ]] || list_sources
  sources_are_listed=1
  for suite in bookworm-security bookworm; do
    rm -rf "$download" && mkdir -p "$download"
    (cd "$download" && private_apt apt-get source -qq --only-source --download-only "$name/$suite") \
      >"$cache/apt/log" 2>&1 || continue
    echo "Unpacking $name from $suite" >&2
    dpkg-source -q --no-check -x "$download"/*.dsc "$download/tree" >/dev/null
    mv "$download/tree" "$sources/$name"
    rm -r "$download"
    return 0
  done
  grep '^E:' "$cache/apt/log" >&2
  rm -rf "$download"
  echo "cannot fetch Debian's source package $name" >&2
  return 1
}

version_of_source() { sed -n '1s/.*(\(.*\)).*/\1/p' "$sources/$1/debian/changelog"; }
