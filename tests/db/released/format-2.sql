BEGIN TRANSACTION;
CREATE TABLE changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, target TEXT NOT NULL, problem TEXT NOT NULL,
    UNIQUE (target, problem)
  );
INSERT INTO "changes" VALUES(8,'pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32');
CREATE TABLE comparisons (
    first_target TEXT NOT NULL, second_target TEXT NOT NULL, host TEXT NOT NULL,
    at INTEGER NOT NULL, hash TEXT NOT NULL, document TEXT NOT NULL,
    UNIQUE (first_target, second_target, host, at, hash)
  );
INSERT INTO "comparisons" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','pocl-pthread-skylake-avx512-amd-epyc-c1b40591','builder',1798210264,'1349cde127705c16','{}');
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, message TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL, started_at INTEGER, finished_at INTEGER,
    seconds REAL NOT NULL DEFAULT 0, evaluated INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0, speed_up REAL NOT NULL DEFAULT 1,
    device TEXT NOT NULL, target TEXT NOT NULL, hardware TEXT NOT NULL, for_miss INTEGER NOT NULL,
    budget REAL NOT NULL, evaluations INTEGER, title TEXT NOT NULL,
    families TEXT NOT NULL, problems TEXT NOT NULL, results TEXT NOT NULL DEFAULT '[]'
  );
INSERT INTO "jobs" VALUES(1,'done','pthread-skylake-avx512-AMD EPYC runs a known config 12.0 times as slowly as before: it is throttled or busy. The search allows for that',1798221648,1798221648,1798221652,3.76744036899981438182e+00,4,0,3.22263704068576695149e+00,'pocl:0','pocl-pthread-skylake-avx512-amd-epyc-c1b40591','cpu',0,600.0,NULL,'gemm m=32 n=32 k=32','["plain"]','["gemm m=32 n=32 k=32"]','[{"device":"pocl:0","target":"pocl-pthread-skylake-avx512-amd-epyc-c1b40591","problem":"gemm m=32 n=32 k=32","family":"plain","family_hash":"317070033f10142d","config":{"GROUP_SIZE":1},"match":"exact","time_us":1.735120950070268E2,"spread":5.468132927420354E-1,"timer":"host","gflops":3.7770277626666865E-1,"alternatives":[{"family":"cpu","family_hash":"3566756297b67108","config":{"BLOCK_K":32,"BLOCK_M":32,"BLOCK_N":32,"PACK_A":0,"PREFETCH":0,"ROWS":6,"SPLIT_K":1,"VECTORS":2,"WIDTH":16},"match":"default","time_us":null,"spread":null,"timer":null,"gflops":null},{"family":"tiled","family_hash":"59129ac1df714d1f","config":{"BAND":1,"FETCH_K":4,"FIXED":0,"GROUP_K":1,"GROUP_M":8,"GROUP_N":8,"ITEM_M":4,"ITEM_N":4,"PACK":0,"REGISTERS":0,"SPLIT_K":1,"TILE_K":16},"match":"default","time_us":null,"spread":null,"timer":null,"gflops":null},{"family":"skinny","family_hash":"05917249cee09b26","config":{"DOT":0,"LANES":1,"ROWS":4,"RUN":16,"SPLIT_K":1,"STEPS":1,"TEAMS":4},"match":"default","time_us":null,"spread":null,"timer":null,"gflops":null},{"family":"registers","family_hash":"9f29dca332273c3c","config":{"BAND":1,"DOT":0,"GROUP_M":8,"GROUP_N":8,"ITEM_M":4,"ITEM_N":4,"SPLIT_K":1,"STEPS":1},"match":"default","time_us":null,"spread":null,"timer":null,"gflops":null}],"evaluated":4,"failed":0}]');
CREATE TABLE misses (
    target TEXT NOT NULL, problem TEXT NOT NULL, calls INTEGER NOT NULL, flops REAL NOT NULL,
    first_at INTEGER NOT NULL, last_at INTEGER NOT NULL,
    claims INTEGER NOT NULL DEFAULT 0, claimed_until INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (target, problem)
  ) WITHOUT ROWID;
INSERT INTO "misses" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=64 n=64 k=64',7,524288.0,1798221652,1798221652,0,0);
CREATE TABLE targets (target TEXT PRIMARY KEY, description TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "targets" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','{"id":"pocl-pthread-skylake-avx512-amd-epyc-c1b40591","target":"pocl-pthread-skylake-avx512-amd-epyc-c1b40591","hardware":"","name":"pthread-skylake-avx512-AMD EPYC","implementation":"pocl","driver":"3.1+debian","driver_build":"OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512 4a4365a430d36fff6564d06f6fbce75abf28acca","vendor":"AuthenticAMD","platform":"Portable Computing Language","location":"","layered_on":"","driver_uuid":"","label":"","type":"cpu","layered":false,"shares_host_memory":true,"has_local_memory":false,"emulates_gpu":false,"takes_spirv":false,"compute_units":2,"max_group_size":4096,"local_memory_bytes":1048576,"global_memory_bytes":23126052864,"max_buffer_bytes":8589934592,"vector_bytes":64,"ptx_level":0,"vendor_id":32902,"addresses":{},"subgroup_sizes":[],"extensions":["cl_khr_3d_image_writes","cl_khr_byte_addressable_store","cl_khr_command_buffer","cl_khr_fp64","cl_khr_global_int32_base_atomics","cl_khr_global_int32_extended_atomics","cl_khr_int64_base_atomics","cl_khr_int64_extended_atomics","cl_khr_local_int32_base_atomics","cl_khr_local_int32_extended_atomics","cl_khr_spir"]}');
CREATE TABLE trials (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL, spread REAL, timer TEXT,
    outcome TEXT NOT NULL, checked INTEGER NOT NULL, attempts INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash, config)
  ) WITHOUT ROWID;
INSERT INTO "trials" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','317070033f10142d','{"GROUP_SIZE":16}','builder',1798221651,2.50032501298846909776e+01,4.00110097388629704084e+00,'host','ok',1,1,'');
INSERT INTO "trials" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','317070033f10142d','{"GROUP_SIZE":1}','builder',1798221650,1.26741302996048361246e+02,2.08764968803892649864e+01,'host','ok',1,1,'');
INSERT INTO "trials" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','317070033f10142d','{"GROUP_SIZE":256}','builder',1798221651,6.75200008117826655507e+01,0.0,'host','ok',1,1,'');
INSERT INTO "trials" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','317070033f10142d','{"GROUP_SIZE":64}','builder',1798221650,2.76709997706348076462e+01,1.56554161055126161983e+01,'host','ok',1,1,'');
CREATE TABLE winners (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL NOT NULL, spread REAL NOT NULL, timer TEXT NOT NULL,
    kind TEXT NOT NULL, general INTEGER NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash)
  ) WITHOUT ROWID;
INSERT INTO "winners" VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','317070033f10142d','{"GROUP_SIZE":1}','builder',1798221651,1.73512095007026800885e+02,5.4681329274203538393e-01,'host','gemm f32',1);
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX unsuccessful_trials ON trials (target, family, family_hash, config)
    WHERE outcome NOT IN ('ok', 'slow', 'skipped') AND (outcome <> 'started' OR attempts > 1);
CREATE TRIGGER winner_added AFTER INSERT ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, new.target, new.problem);
    DELETE FROM misses WHERE target = new.target AND problem = new.problem;
  END;
CREATE TRIGGER winner_edited AFTER UPDATE ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, old.problem), (NULL, new.target, new.problem);
  END;
CREATE TRIGGER winner_removed AFTER DELETE ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, old.problem);
  END;
CREATE TRIGGER failure_added_or_replaced BEFORE INSERT ON trials
    WHEN new.outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR new.attempts > 1 OR EXISTS (
      SELECT 1 FROM trials WHERE target = new.target AND problem = new.problem
        AND family = new.family AND family_hash = new.family_hash AND config = new.config
        AND (outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR attempts > 1)) BEGIN
    REPLACE INTO changes VALUES (NULL, new.target, '');
  END;
CREATE TRIGGER failure_removed AFTER DELETE ON trials
    WHEN old.outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR old.attempts > 1 BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, '');
  END;
CREATE TRIGGER target_removed AFTER DELETE ON targets BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, '');
  END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
INSERT INTO "sqlite_sequence" VALUES('changes',8);
COMMIT;
PRAGMA application_id = 1668051831;
PRAGMA user_version = 2;
