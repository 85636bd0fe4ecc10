# What the Python package holds beside its modules. pyproject.toml names the folder.
install(TARGETS clsweep-program clsweep-worker DESTINATION bin)
# A wheel holds no links, so the library has only one name.
set_property(TARGET clsweep PROPERTY VERSION)
set_property(TARGET clsweep PROPERTY SOVERSION)
install(TARGETS clsweep DESTINATION lib)

# auditwheel adds these libraries to the wheel, and their licences must go with them.
foreach(package libbenchmark-dev libssl3 ocl-icd-libopencl1)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION licences RENAME ${package} OPTIONAL)
endforeach()
