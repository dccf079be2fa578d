find_package(BZip2 REQUIRED GLOBAL)
find_package(LibLZMA 5.4 REQUIRED GLOBAL)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(zstd_codec REQUIRED IMPORTED_TARGET GLOBAL libzstd)

millrace_layer(io BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::isal PkgConfig::zstd_codec)
