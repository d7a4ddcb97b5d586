/* Puts the code that a fork runs for a query side by side.

   A fork starts with none of the executable mapped, and takes a page fault for each 64 KiB that it
   strays into. A stale pattern costs only speed. To see what is missing, list the faults of one
   fork with `perf record -e page-faults -c 1 -d`. */

SECTIONS {
  .text.fork : {
    *longarc_sandbox*(
      .text.*child*worker* .text.*allocator* .text.*__rust_*alloc* .text.*channel*Channel*
      .text.*platform*exit* .text.*Log*news* .text.*collect_debt* .text.*Limits*excess*
      .text.*protocol*Order* .text.*postcard* .text.*serde_core*String* .text.*DeserializeSeed*
      .text.*Extras*serialize* .text.*read_exact* .text.*GenericShunt* .text.*FnMut*call_mut*
      .text.*drop_in_place*types*Query* .text.*drop_in_place*types*Request*
      .text.*func*typed*Lift* .text.*func*typed*lower_* .text.*with_lift_context*
      .text.*LowerContext*realloc* .text.*invoke_wasm_and_catch_traps* .text.*call_hook_slow_path*
      .text.*post_return*
    )
    *longarc_timeline*(.text.*Prediction*event_ids*)
    *wasmtime*(
      .text.*component*func*Func* .text.*component*func*options* .text.*component*func*typed*
      .text.*component*store* .text.*concurrent_disabled*
      .text.*export_lifted_function* .text.*options_memory* .text.*lookup_vmdef*
      .text.*runtime_realloc* .text.*runtime_memory* .text.*get_export_by_index_mut*
      .text.*get_func_ref* .text.*initialize_and_return_funcref* .text.*func_loc*
      .text.*store_code* .text.*text_range* .text.*et_fuel* .text.*traphandlers*tls*
      .text.*libcalls*memory_copy* .text.*libcalls*memory_fill* .text.*next_field32_size*
      .text.*FuncKey*kind* .text.*FuncKey*into_parts* .text.*CompiledFunctionsTable*
      .text.*bforest*Path*find* .text.*bforest*search* .text.*bforest*MapRange*
      .text.*TryVec*push*
    )
    *(
      .text.*RecvAncillaryBuffer* .text.*AncillaryDrain* .text.*3net*Stream*Read4read
      .text.*3net*Stream*Write5write .text.*Socket*as_fd* .text.*converts*from_utf8*
      .text.*String*From*Cow* .text.*__rust_no_alloc_shim* .text.*ResourceTables*scope*
    )
    /* Their jump tables and constants. */
    *longarc_sandbox*(.rodata.*child*worker* .rodata.*protocol*Order* .rodata.*channel*Channel*)
    *wasmtime*(
      .rodata.*component*func*Func* .rodata.*FuncKey* .rodata.*lookup_vmdef*
      .rodata.*get_export_by_index_mut* .rodata.*func_loc*
    )
    *wasmtime_environ*(.rodata.anon.* .rodata..L*)
  }
} INSERT AFTER .text;
