# `npm run package` builds these; see docs/install.md.
appId: app.syncbox
productName: SYNCBOX
copyright: SYNCBOX contributors
artifactName: syncbox-${version}-${os}-${arch}.${ext}
publish: null
directories:
  output: release
  buildResources: assets/package

files:
  - dist
  - LICENSE
# The engine and the CLI run as plain Node, which must see users' .asar files as files and so cannot read ours.
asarUnpack:
  - dist/*.js
  - dist/package.json
  - '!dist/desktop.js'
  - dist/prebuilds/**
extraResources:
  - from: assets/package/syncbox
    to: bin/syncbox
# SQLite comes prebuilt for Node-API, which Electron shares.
npmRebuild: false
electronLanguages: [en-US, en, ja]

electronFuses:
  runAsNode: true # The engine and the CLI.
  enableCookieEncryption: false # There are no cookies, and it would ask for the keychain.
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  loadBrowserProcessSpecificV8Snapshot: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb, tar.gz]
  # `syncbox` is the command line.
  executableName: syncbox-app
  icon: assets/package/linux
  category: Network;FileTransfer
  synopsis: Dropbox on a server you already have
  maintainer: SYNCBOX contributors
deb:
  fpm:
    - --depends=rsync
    - --depends=openssh-client
    - assets/package/syncbox-deb=/usr/bin/syncbox

mac:
  target: dmg
  icon: assets/package/icon.png
  category: public.app-category.productivity
  extendInfo:
    LSUIElement: true # In the Dock only while its window is open.
