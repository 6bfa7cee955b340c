add_component(classifier)
target_compile_options(classifier PRIVATE -ftree-vectorize)  # -O2 alone leaves byte loops scalar
target_link_libraries(classifier
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ${MIMETIC} Boost::json Eigen3::Eigen ICU::i18n ICU::uc ICU::data
          PkgConfig::lzma PkgConfig::psl PkgConfig::xxhash PkgConfig::zstd ZLIB::ZLIB ${CMAKE_DL_LIBS})
