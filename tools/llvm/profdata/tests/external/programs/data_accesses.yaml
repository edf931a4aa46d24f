---
HeapProfileRecords:
  - GUID: 0xdeadbeef12345678
    AllocSites:
      - Callstack:
          - { Function: 0xdeadbeef12345678, LineOffset: 4294967290, Column: 100, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 2, TotalSize: 222, TotalLifetime: 400000, TotalLifetimeAccessDensity: 9 }
      - Callstack:
          - { Function: 0xdeadbeef12345678, LineOffset: 1, Column: 2, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 2, TotalSize: 333, TotalLifetime: 399999, TotalLifetimeAccessDensity: 9 }
    CallSites:
      - Frames:
          - { Function: 0x500, LineOffset: 55, Column: 50, IsInlineFrame: true }
        CalleeGuids: [ 0x100, 0x200, main, 0x4, 0x5, 0x6, 0x7, 0x8, 0x9, 0x10 ]
      - Frames: []
  - GUID: 0x5
DataAccessProfiles:
  SampledRecords:
    - Symbol: table
      AccessCount: 100
      Locations:
        - { FileName: "dir/it's here.h", Line: 123 }
        - { FileName: "größe.cpp", Line: 456 }
    - Hash: 101010
      AccessCount: 200
  KnownColdSymbols: [ unused, "123", "1e5", "true", .L.str$x ]
  KnownColdStrHashes: [ 1001, 999 ]
...
