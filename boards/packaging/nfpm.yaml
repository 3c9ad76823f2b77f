# "make dist" sets the variables, and runs this from the top of the tree.
name: spindle
arch: ${ARCH}
platform: linux
version: ${VERSION}
section: science
priority: optional
maintainer: The Spindle authors
license: MIT
description: |-
  EEG recorder and classifier for small ARM boards
  Spindle reads an EEG sensor, records it safely, trains a classifier on the
  device, runs it live and says when to stop trusting it. It is a research and
  hobby tool, not a medical device.
depends:
  - passwd
umask: 0o022
deb:
  compression: gzip
contents:
  - src: dist/spindle-run-linux-${TARGET}
    dst: /usr/bin/spindle-run
    expand: true
    file_info: { mode: 0755 }
  - src: dist/spindle-linux-${TARGET}
    dst: /usr/bin/spindle
    expand: true
    file_info: { mode: 0755 }
  - src: boards/packaging/spindle.service
    dst: /lib/systemd/system/spindle.service
    file_info: { mode: 0644 }
  - src: boards/packaging/spindle.toml
    dst: /etc/spindle/spindle.toml
    type: config|noreplace
    file_info: { mode: 0640 }
  - src: boards/packaging/completion.bash
    dst: /usr/share/bash-completion/completions/spindle
    file_info: { mode: 0644 }
  - src: boards/packaging/completion.zsh
    dst: /usr/share/zsh/vendor-completions/_spindle
    file_info: { mode: 0644 }
  - src: boards/packaging/completion.fish
    dst: /usr/share/fish/vendor_completions.d/spindle.fish
    file_info: { mode: 0644 }
  - src: LICENSE
    dst: /usr/share/doc/spindle/copyright
    file_info: { mode: 0644 }
  - src: "*.md"
    dst: /usr/share/doc/spindle/
    file_info: { mode: 0644 }
  - src: docs/*
    dst: /usr/share/doc/spindle/docs/
    file_info: { mode: 0644 }
scripts:
  postinstall: boards/packaging/postinst.sh
  preremove: boards/packaging/prerm.sh
  postremove: boards/packaging/postrm.sh
