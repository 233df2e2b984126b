# Sourced by `play` and `test`: installs what the build and the renderer need.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

has_display() {
    [ "$(uname)" != Linux ] || [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]
}

# Installs those of the given Debian packages that are missing. Without apt, names them all.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "If the build or the run fails, install your system's equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    echo "Installing ${missing[*]}" >&2
    # One unreachable source must not keep the others from being used.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Unpacks Debian 12's backported Mesa into the folder $1, leaving the system's own alone.
unpack_newer_mesa() (
    work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT && cd "$work" || exit
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | head -n 1)
    mkdir -p lists/partial
    echo "deb $mirror bookworm-backports main" >sources.list
    apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update && "${apt[@]}" download mesa-vulkan-drivers/bookworm-backports &&
        dpkg -x ./*.deb files && mkdir -p "$1" && cp files/usr/lib/*/libvulkan_lvp.so "$1" &&
        sed "s|\"[^\"]*libvulkan_lvp.so\"|\"$1/libvulkan_lvp.so\"|" \
            files/usr/share/vulkan/icd.d/lvp_icd*.json >"$1/driver.json"
)

# Without a GPU, Mesa draws in software, and Debian 12's is too old for Bevy's atmosphere.
prefer_newer_software_driver() {
    if [ -n "${VK_DRIVER_FILES:-}" ] || [ -e /dev/dri ] || [ -e /dev/nvidiactl ] ||
        ! grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
        return
    fi
    local folder="${XDG_CACHE_HOME:-$HOME/.cache}/playfield/mesa"
    if [ -s "$folder/driver.json" ] || unpack_newer_mesa "$folder" >&2; then
        export VK_DRIVER_FILES="$folder/driver.json"
    else
        echo "Could not get a newer Mesa, so the sky will be plain." >&2
    fi
}

# Prepares the machine, with any further packages given.
set_up() {
    if ! command -v cargo >/dev/null; then
        echo "Playfield needs Rust 1.95 or later: https://rustup.rs" >&2
        exit 1
    fi
    [ "$(uname)" = Linux ] || return 0
    install_packages gcc libc6-dev pkg-config libasound2-dev libudev-dev libwayland-dev libvulkan1 \
        mesa-vulkan-drivers libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 "$@"
    prefer_newer_software_driver
    # Mesa complains on every start where this is unset, as in a container.
    export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
}
