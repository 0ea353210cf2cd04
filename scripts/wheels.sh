# Where the wheels of requirements.txt are unpacked. That is outside the checkout, so that a project that builds
# Lanewise with FetchContent finds them too.
wheels=${XDG_DATA_HOME:-$HOME/.local/share}/lanewise

folder_of() {
  echo "$wheels/$(sed -n "s/^$1==\([^ ]*\).*/$1-\1/p" scripts/requirements.txt)"
}
