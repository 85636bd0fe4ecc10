PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE targets (target TEXT PRIMARY KEY, description TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO targets VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','{"id":"pocl-pthread-skylake-avx512-amd-epyc-c1b40591","target":"pocl-pthread-skylake-avx512-amd-epyc-c1b40591","hardware":"","name":"pthread-skylake-avx512-AMD EPYC","implementation":"pocl","driver":"3.1+debian","driver_build":"OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512 4a4365a430d36fff6564d06f6fbce75abf28acca","vendor":"AuthenticAMD","platform":"Portable Computing Language","location":"","type":"cpu","layered":false,"shares_host_memory":true,"has_local_memory":false,"compute_units":2,"max_group_size":4096,"local_memory_bytes":1048576,"global_memory_bytes":23126052864,"max_buffer_bytes":8589934592,"vector_bytes":64,"ptx_level":0,"subgroup_sizes":[],"extensions":["cl_khr_3d_image_writes","cl_khr_byte_addressable_store","cl_khr_command_buffer","cl_khr_fp64","cl_khr_global_int32_base_atomics","cl_khr_global_int32_extended_atomics","cl_khr_int64_base_atomics","cl_khr_int64_extended_atomics","cl_khr_local_int32_base_atomics","cl_khr_local_int32_extended_atomics","cl_khr_spir"]}');
CREATE TABLE trials (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL, spread REAL, timer TEXT,
    outcome TEXT NOT NULL, checked INTEGER NOT NULL, attempts INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash, config)
  ) WITHOUT ROWID;
INSERT INTO trials VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','b774e5c554ab5032','{"GROUP_SIZE":16}','builder',1798210264,26.832157896263339579,0.029380916184552800102,'host','ok',1,1,'');
INSERT INTO trials VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','b774e5c554ab5032','{"GROUP_SIZE":1}','builder',1798210264,16.008749995914211439,0.083067419726697247495,'host','ok',1,1,'');
INSERT INTO trials VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','b774e5c554ab5032','{"GROUP_SIZE":256}','builder',1798210264,9.3411898761368767907,0.37777227495760667963,'host','ok',1,1,'');
INSERT INTO trials VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','b774e5c554ab5032','{"GROUP_SIZE":64}','builder',1798210264,14.676763890343460516,0.12197494674819515936,'host','ok',1,1,'');
CREATE TABLE winners (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL NOT NULL, spread REAL NOT NULL, timer TEXT NOT NULL,
    kind TEXT NOT NULL, general INTEGER NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash)
  ) WITHOUT ROWID;
INSERT INTO winners VALUES('pocl-pthread-skylake-avx512-amd-epyc-c1b40591','gemm m=32 n=32 k=32','plain','b774e5c554ab5032','{"GROUP_SIZE":64}','builder',1798210265,10.129725001206679735,2.7051765967363197162,'host','gemm f32',1);
CREATE INDEX unsuccessful_trials ON trials (target, family, family_hash, config)
    WHERE outcome <> 'ok';
COMMIT;
PRAGMA application_id = 1668051831;
PRAGMA user_version = 1;
