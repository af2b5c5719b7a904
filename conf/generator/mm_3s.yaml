_target_: strategies.generators.map_and_make.MapAndMakeThreeStep
shots: ${oc.select:dataset.suggests.shots,0}
missing: ${oc.select:dataset.suggests.missing,[none,'null',n/a]}
share_schema: false  # true: the n samples differ in their last step only
