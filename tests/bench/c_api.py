"""The structs of clsweep.h, for ctypes. Each maker gives a pointer to one."""

import ctypes as c

P, I64, I32, SIZE = c.c_void_p, c.c_int64, c.c_int32, c.c_size_t
B_TYPES = ["same", "f16", "bf16", "q8_0", "q4_0", "q5_0", "q4_k", "q6_k"]


def struct(*groups, **usual):
    fields = [("size", SIZE)] + [(name, kind) for kind, names in groups for name in names.split()]
    made = type("Struct", (c.Structure,), {"_fields_": fields})
    return lambda **values: c.byref(made(size=c.sizeof(made), **usual | values))


EVENTS = (SIZE, "waits"), (P, "list event")
CALL = (c.c_double, "alpha beta"), (I64, "batch"), (P, "scratch"), *EVENTS
Options = struct(
    (c.c_char_p, "server token database cache"), (I32, "verbose timeout"), verbose=-1, timeout=-1
)
GemmDesc = struct(
    (I64, "m n k batch"),
    (I32, "type layout ta tb bias act"),
    (I64, "lda ldb ldc sa sb sc"),
    (SIZE, "limit"),
    (I64, "constant min_m min_n min_k min_batch"),
    (I32, "b_type scale"),
    batch=1,
    limit=2**63,
    **dict.fromkeys(["lda", "ldb", "ldc", "sa", "sb", "sc"], -1),
)
GemmArgs = struct((P, "a b c bias"), (SIZE, "oa ob oc obias"), *CALL, (I64, "m n k"), alpha=1)
ConvDesc = struct(
    (I64, "n c h w k r s sh sw dh dw pt pl pb pr groups"),
    (I32, "type layout which bias act forbid"),
    (SIZE, "limit"),
    limit=2**63,
)
ConvArgs = struct((P, "x w y bias"), (SIZE, "ox ow oy obias"), *CALL, alpha=1)
PrepareArgs = struct((P, "operand"), (SIZE, "offset"), (P, "memory"), *EVENTS)
Info = struct((c.c_char_p, "family config match"), (SIZE, "scratch prepared"))
