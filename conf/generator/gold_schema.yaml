_target_: strategies.generators.json_chains.GoldSchema
shots: ${oc.select:dataset.suggests.shots,0}
missing: ${oc.select:dataset.suggests.missing,[none,'null',n/a]}
json_mode: false
