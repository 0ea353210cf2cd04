# Shell functions for the scripts that install things or use what was installed. They run in the checkout's root.

# Downloads are unpacked outside the checkout, so that a project that builds Lanewise with FetchContent finds them too.
# cmake/Downloads.cmake names the same folder.
downloads=${XDG_DATA_HOME:-$HOME/.local/share}/lanewise

# A cross build sets LANEWISE_ARCHITECTURE, to get the libraries for another processor in a folder of their own.
architecture=${LANEWISE_ARCHITECTURE:-$(uname -m)}
[[ $architecture == "$(uname -m)" ]] || downloads+=/$architecture

# folder_of WHEEL prints the folder that holds the pinned version of a wheel.
folder_of() {
  echo "$downloads/$(sed -n "s/^$1==\([^ ]*\).*/$1-\1/p" scripts/requirements.txt)"
}

# folder_of_requirements NAME prints the folder that holds the wheels of scripts/NAME.txt.
folder_of_requirements() {
  echo "$downloads/$1-$(grep -v '^#' "scripts/$1.txt" | sha256sum | cut -c 1-12)"
}

# pins_of NAME prints the lines of scripts/NAME.lock for this architecture, without their first word.
pins_of() {
  sed -En "s/^(any|$architecture) +//p" "scripts/$1.lock"
}

# folder_of_lock NAME prints the folder that holds what scripts/NAME.lock pins.
folder_of_lock() {
  echo "$downloads/$1-$(pins_of "$1" | cut -d ' ' -f 1 | tr -d '\n' | sha256sum | cut -c 1-12)"
}

# missing_packages PACKAGE... prints those of Debian's packages that are not installed.
missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

# require_packages PACKAGE... fails unless all of Debian's packages are installed.
require_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  echo "Lanewise is built on Debian 12, and needs: sudo apt install ${missing[*]}" >&2
  return 1
}

# install_packages PACKAGE... installs those of Debian's packages that are missing.
install_packages() {
  local missing as_root=(env DEBIAN_FRONTEND=noninteractive)
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  echo "Installing: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_folder FOLDER COMMAND... makes the folder unless it exists. The command is to fill "$scratch/files", which
# is renamed only when it succeeds, so a folder that exists is complete.
install_folder() (
  folder=$1
  [[ -d $folder ]] && return
  echo "Installing: $folder"
  mkdir -p "$downloads"
  scratch=$(mktemp -d -p "$downloads")
  trap 'rm -rf "$scratch"' EXIT
  mkdir "$scratch/files"
  "${@:2}"
  mv -T "$scratch/files" "$folder" || [[ -d $folder ]]
)
