PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE documents (shelf TEXT, name TEXT, body BLOB, PRIMARY KEY (shelf, name));
INSERT INTO "documents" VALUES('claims','lake.users',CAST('["{folder}/source.duckdb",["ods","users"],"lake.users",[],["id","name"]]' AS BLOB));
INSERT INTO "documents" VALUES('entries lake.users','[]',CAST('["1:12574027844789779747","1:12574027844789779747",true,true,false]' AS BLOB));
INSERT INTO "documents" VALUES('listing {folder}/source.duckdb','ods',CAST('["orders","users"]' AS BLOB));
INSERT INTO "documents" VALUES('snapshots {folder}/source.duckdb','ods.orders dt VARCHAR None',CAST('{"at":1798908665.2242796,"columns":[["id","INTEGER"],["amount","DECIMAL(12,2)"],["note","VARCHAR"],["dt","VARCHAR"]],"parts":[[["d1"],[0.0,1798908664.5493236],[1798908664.6003454,1798908665.2242796],"2:20631897198732754996",null,""],[["d2"],[0.0,1798908664.5493236],[1798908664.6003454,1798908665.2242796],"1:13289980768797141307",null,""],[["d3"],[0.0,1798908664.5493236],[1798908664.6003454,1798908665.2242796],"1:11155848652440229695",null,""]]}' AS BLOB));
INSERT INTO "documents" VALUES('snapshots target','lake.orders dt VARCHAR None',CAST('{"at":1798908665.2350597,"columns":[["id","INTEGER"],["amount","DECIMAL(12,2)"],["note","VARCHAR"],["dt","VARCHAR"]],"parts":[[["d1"],[0.0,1798908665.2350597],[0.0,1798908665.2350597],"2:18464012524655848394",null,""],[["d2"],[0.0,1798908665.2350597],[0.0,1798908665.2350597],"1:10801398513674312211",null,""],[["d3"],[0.0,1798908665.2350597],[0.0,1798908665.2350597],"1:16235480347703001022",null,""]]}' AS BLOB));
INSERT INTO "documents" VALUES('verdicts {folder}/source.duckdb','ods.orders',CAST('["lake.orders","changed since",1798908665.2408934]' AS BLOB));
INSERT INTO "documents" VALUES('snapshots {folder}/source.duckdb','ods.users',CAST('{"at":1798908665.2427278,"columns":[["id","INTEGER"],["name","VARCHAR"]],"parts":[[[],[0.0,1798908664.5531914],[0.0,1798908664.5531914],"1:12574027844789779747",null,""]]}' AS BLOB));
INSERT INTO "documents" VALUES('snapshots target','lake.users',CAST('{"at":1798908665.2457209,"columns":[["id","INTEGER"],["name","VARCHAR"]],"parts":[[[],[0.0,1798908665.2457209],[0.0,1798908665.2457209],"1:12574027844789779747",null,""]]}' AS BLOB));
INSERT INTO "documents" VALUES('entries lake.orders','["d3"]',CAST('["1:16235480347703001022","1:16235480347703001022",true,true,false]' AS BLOB));
INSERT INTO "documents" VALUES('claims','lake.orders',CAST('["{folder}/source.duckdb",["ods","orders"],"lake.orders",["dt VARCHAR None"],["id","amount","note","dt"]]' AS BLOB));
INSERT INTO "documents" VALUES('verdicts {folder}/source.duckdb','ods.users',CAST('["lake.users","verified",1798908665.2506232]' AS BLOB));
INSERT INTO "documents" VALUES('entries lake.orders','["d1"]',CAST('["2:20631897198732754996","2:20631897198732754996",true,true,false]' AS BLOB));
INSERT INTO "documents" VALUES('entries lake.orders','["d2"]',CAST('["1:10801398513674312211","1:13289980768797141307",true,false,true]' AS BLOB));
CREATE TABLE items (
    change INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, position INTEGER, body BLOB, UNIQUE (run, position)
);
INSERT INTO "items" VALUES(1,1,0,CAST('["ods.users","lake.users","new","","",1,"2 columns",null,null,["id  INTEGER","name  VARCHAR","whole table: 1 row, updated by 2027-01-02 16:51:04"]]' AS BLOB));
INSERT INTO "items" VALUES(2,1,1,CAST('["ods.orders","lake.orders","new","","",4,"4 columns, 3 partitions",null,null,["id  INTEGER","amount  DECIMAL(12,2)","note  VARCHAR","dt  VARCHAR","dt=d1: 2 rows, updated by 2027-01-02 16:51:04","dt=d2: 1 row, updated by 2027-01-02 16:51:04","dt=d3: 1 row, updated by 2027-01-02 16:51:04"]]' AS BLOB));
INSERT INTO "items" VALUES(24,2,0,CAST('["ods.orders","lake.orders","done","dt=d1","copy",2,"",0.0012,0.0012,[]]' AS BLOB));
INSERT INTO "items" VALUES(25,2,1,CAST('["ods.orders","lake.orders","done","dt=d2","copy",1,"",0.0012,0.0012,[]]' AS BLOB));
INSERT INTO "items" VALUES(26,2,2,CAST('["ods.orders","lake.orders","done","dt=d3","copy",1,"",0.0012,0.0012,[]]' AS BLOB));
INSERT INTO "items" VALUES(30,2,3,CAST('["ods.users","lake.users","done","","copy",1,"",0.0024,0.002,[]]' AS BLOB));
INSERT INTO "items" VALUES(35,3,1,CAST('["ods.users","lake.users","passed","","weak",1,"",null,0.013,[]]' AS BLOB));
INSERT INTO "items" VALUES(36,3,0,CAST('["ods.orders","lake.orders","passed","","weak",4,"",null,0.016,[]]' AS BLOB));
INSERT INTO "items" VALUES(40,4,3,CAST('["ods.users","lake.users","unchanged","","",1,"",null,null,[]]' AS BLOB));
INSERT INTO "items" VALUES(46,4,2,CAST('["ods.orders","lake.orders","planned","dt=d3","replace",1,"changed in the source; the target has 1 row",null,null,[]]' AS BLOB));
INSERT INTO "items" VALUES(50,4,0,CAST('["ods.orders","lake.orders","done","dt=d1","replace",2,"changed in the source; the target has 2 rows",0.0139,0.0057,[]]' AS BLOB));
INSERT INTO "items" VALUES(51,4,1,CAST('["ods.orders","lake.orders","copying","dt=d2","replace",1,"changed in the source; the target has 1 row",null,null,[]]' AS BLOB));
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, scenario TEXT, command TEXT, started REAL, ended REAL, state TEXT,
    summary TEXT
);
INSERT INTO "runs" VALUES(1,'{folder}/scenario.json','explore',1.79890866448486280446e+09,1.79890866456803512566e+09,'done','2 new');
INSERT INTO "runs" VALUES(2,'{folder}/scenario.json','copy',1.79890866457287216181e+09,1.79890866463638615605e+09,'done','4 done');
INSERT INTO "runs" VALUES(3,'{folder}/scenario.json','verify',1.79890866464223861693e+09,1.79890866469151139254e+09,'done','2 passed');
INSERT INTO "runs" VALUES(4,'{folder}/scenario.json','copy',1.7989086651663897037e+09,NULL,'running','Copying: 0 of 3');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('items',51);
COMMIT;
PRAGMA user_version = 1;
