# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Downloads from the machine's own Debian mirrors, through private package
# lists: that needs no root, and adds sources and arm64 to nobody's set-up.

apt_state=$KPCM_RIG_CACHE/apt
apt_options=(
	-q -o Acquire::Retries=3 -o Debug::NoLocking=1
	-o "APT::Sandbox::User=$(id -un)"
	-o "Dir::Etc::SourceList=$apt_state/sources.list"
	-o "Dir::Etc::SourceParts=$apt_state/empty"
	-o "Dir::State::Lists=$apt_state/lists"
	-o "Dir::State::Status=$apt_state/status"
	-o "Dir::Cache=$apt_state"
	-o Dir::Cache::pkgcache=pkgcache.bin
	-o APT::Architectures::=arm64
)

apt_sources() {
	local key=signed-by=/usr/share/keyrings/debian-archive-keyring.gpg
	local uri suite

	# shellcheck disable=SC2016 # apt's own variables
	apt-get indextargets --no-release-info \
		--format '$(REPO_URI) $(RELEASE)' | sort -u |
		grep -E ' bookworm(-updates|-security)?$' |
		while read -r uri suite; do
			echo "deb [arch=amd64,arm64 $key] $uri $suite main"
			echo "deb-src [$key] $uri $suite main"
		done
}

# Mirrors drop superseded files, so lists are trusted for a day only.
apt_refresh() (
	mkdir -p "$apt_state"/{empty,lists/partial,archives/partial}
	exec 8>"$apt_state/lock"
	flock 8
	[ -z "$(find "$apt_state" -maxdepth 1 -name fresh -mtime 0)" ] || exit 0
	apt_sources >"$apt_state/sources.list"
	if [ ! -s "$apt_state/sources.list" ]; then
		echo "apt has no Debian 12 (bookworm) mirror" >&2
		exit 1
	fi
	: >"$apt_state/status"
	apt-get "${apt_options[@]}" update --error-on=any >&2 &&
		touch "$apt_state/fresh"
)

apt_get() {
	apt_refresh && apt-get "${apt_options[@]}" "$@"
}

# dependency PACKAGE PATTERN: the name of its dependency that matches.
dependency() {
	apt_refresh &&
		apt-cache "${apt_options[@]}" show --no-all-versions "$1" |
		sed -n 's/^Depends: //p' | tr ',' '\n' | awk '{ print $1 }' |
		grep -E "$2"
}

# unpack_debs FOLDER DEB...: with /usr merged, and no set-uid bit.
unpack_debs() {
	local folder=$1 deb top
	shift
	for top in bin lib sbin; do
		mkdir -p "$folder/usr/$top"
		ln -sfn "usr/$top" "$folder/$top"
	done
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$folder" --keep-directory-symlink \
				--no-same-owner --no-same-permissions
	done
}

# unpack FOLDER PACKAGE...
unpack() {
	local folder=$1
	shift
	mkdir debs
	(cd debs && apt_get download "$@")
	unpack_debs "$folder" debs/*.deb
	rm -r debs
}

# linux_source SERIES: prints Debian's source of that kernel as a tar archive.
linux_source() {
	apt_get download "linux-source-$1" >&2
	dpkg-deb --fsys-tarfile linux-source-*.deb |
		tar -xO "./usr/src/linux-source-$1.tar.xz" | xz -dT0
	rm linux-source-*.deb
}
