selvage_module(crypto selvage_base)

# GCC regroups Keccak's XORs so that more words are live at once than there are registers.
set_source_files_properties(mldsa/avx2/keccak.c mldsa/portable/keccak.c PROPERTIES
                            COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-fno-tree-reassoc>)

# At the sanitizers' usual -O1, Keccak's lanes stay in memory, where every access is checked.
if(SELVAGE_SANITIZE)
  target_compile_options(selvage_crypto PRIVATE -O2)
endif()
