# The bridges for OTHER_GCCS: the same sources and core, with another compiler's headers.

other_objects = $(patsubst plugin/gcc/%.cc,plugin/gcc/for-$1/%.o,$(filter %.cc,$(plugin_bridge_so_SOURCES)))

# other_bridge NAME PLUGIN-FOLDER
define other_bridge
plugin/gcc/for-$1/%.o: $(srcdir)/plugin/gcc/%.cc
	@$$(MKDIR_P) $$(@D)
	$$(AM_V_CXX)$$(CXX) $$(AM_CPPFLAGS) -isystem $2/include $$(CPPFLAGS) \
	  $$(plugin_bridge_so_CXXFLAGS) $$(CXXFLAGS) -MMD -MP -c -o $$@ $$<

lib/cmic/bridge-$1.so: $(call other_objects,$1) plugin/libcore.a
	@$$(MKDIR_P) $$(@D)
	$$(AM_V_CXXLD)$$(CXX) $$(CXXFLAGS) $$(plugin_bridge_so_LDFLAGS) $$(LDFLAGS) -o $$@ \
	  $(call other_objects,$1) $$(CORE_LIBS)
endef

$(foreach pair,$(join $(OTHER_NAMES:%=%|),$(OTHER_PLUGIN_DIRS)), \
  $(eval $(call other_bridge,$(firstword $(subst |, ,$(pair))),$(lastword $(subst |, ,$(pair))))))

-include $(wildcard plugin/gcc/for-*/*.d)
