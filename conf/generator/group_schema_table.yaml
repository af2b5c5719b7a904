_target_: strategies.generators.json_chains.SchemaTable
grouped: true
shots: ${oc.select:dataset.suggests.shots,0}
missing: ${oc.select:dataset.suggests.missing,[none,'null',n/a]}
json_mode: false
share_schema: false  # true: the n samples differ in their last step only
