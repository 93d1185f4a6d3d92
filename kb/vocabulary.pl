% Every kind of fact, declared once: its level, its fields and its sentence.
% A field that ends in _deg is an angle (world frame, left positive), and one in _s a time.

% The clock and the head.
:- new_fact(measurement, now(time_s), "the time is {time_s}").
:- new_fact(measurement, head_range(low_deg, high_deg), "the head can point from {low_deg} to {high_deg}").
:- new_fact(measurement, head_still(azimuth_deg, since_s), "the head has rested at {azimuth_deg} since {since_s}").
:- new_fact(measurement, head_turning(azimuth_deg), "the head is turning, past {azimuth_deg}").
:- new_fact(measurement, head_moved(from_deg, to_deg, start_s), "the head moved from {from_deg} to {to_deg}").

% What the localiser hears in one tick. Amounts of sound are in seconds for which a direction dominated.
:- new_fact(measurement, glimpse(front_deg, back_deg, heard_s, front_share),
            "{heard_s} of sound came from {front_deg} or {back_deg}").

% What the tracker adds the glimpses up to. Favour is the share that the localiser gave to that side.
:- new_fact(measurement, stray_sound(azimuth_deg, mirror_deg, heard_s),
            "{heard_s} of sound from {azimuth_deg} or {mirror_deg} fits no known source").
:- new_fact(measurement, direction(source, azimuth_deg, heard_s, favour),
            "{heard_s} of {source}'s sound fits {azimuth_deg} (favour {favour})").
:- new_fact(measurement, told_apart(source, azimuth_deg, mirror_deg, for_s, against_s),
            "after a turn, {for_s} of {source} fits only {azimuth_deg}, and {against_s} only {mirror_deg}").
:- new_fact(measurement, heard(source, heard_s, first_s, last_s),
            "{source} was heard for {heard_s} between {first_s} and {last_s}").
:- new_fact(measurement, heard_lately(source, heard_s), "{source} was heard for {heard_s} lately").

% Which sounds are sources: kb/sources.pl and rules/sources.py.
:- new_fact(event, new_sound(azimuth_deg, mirror_deg), "a new sound comes from {azimuth_deg} or {mirror_deg}").
:- new_fact(control, followed(source, azimuth_deg, mirror_deg),
            "{source} is followed, starting from {azimuth_deg} or {mirror_deg}").
:- new_fact(event, sounding(source), "{source} is sounding").
:- new_fact(event, outshone(source), "{source} is outshone by other sounds").
:- new_fact(event, stands_out(source), "{source} stands out").
:- new_fact(scene, believed(source), "{source} is taken for a real source").
:- new_fact(event, doubtful(source), "{source} has turned out to be doubtful").
:- new_fact(event, faded(source), "{source} faded before it stood out").
:- new_fact(event, duplicate(source, original), "{source} is {original} heard over again").

% Where sources are: kb/confusion.pl.
:- new_fact(event, candidate(source, azimuth_deg, support), "{source} may be at {azimuth_deg} (support {support})").
:- new_fact(event, phantom(source, azimuth_deg), "{source} at {azimuth_deg} is a phantom").
:- new_fact(scene, ruled_out(source, azimuth_deg), "{azimuth_deg} has been ruled out for {source}").
:- new_fact(scene, confused(source), "{source} is confused between front and back").
:- new_fact(event, rival(source, azimuth_deg), "{source} might instead be at {azimuth_deg}").
:- new_fact(scene, located(source, azimuth_deg), "{source} is located at {azimuth_deg}").
:- new_fact(event, confidence(source, value), "{source}'s direction has confidence {value}").

% Turning the head: kb/head.pl and rules/head.py.
:- new_fact(event, worth_a_turn(source, azimuth_deg),
            "{source}, likeliest at {azimuth_deg}, is worth a turn").
:- new_fact(control, ready_to_turn(azimuth_deg), "the head has listened at {azimuth_deg} and is free to turn").
:- new_fact(control, turn_planned(source, azimuth_deg, steps),
            "the plan for {source} is to reach {azimuth_deg} in {steps} step(s)").
:- new_fact(control, turn_requested(azimuth_deg, time_s), "a turn to {azimuth_deg} was asked for at {time_s}").
:- new_fact(control, turn_met(azimuth_deg), "the turn to {azimuth_deg} has been made").
:- new_fact(control, turn_overdue(azimuth_deg), "the turn to {azimuth_deg} is overdue").
:- new_fact(control, tried(source, from_deg, to_deg, time_s),
            "a turn from {from_deg} to {to_deg} was tried for {source}").
:- new_fact(control, out_of_turns(source), "turning has not settled where {source} is").
:- new_fact(control, given_up(source, time_s), "turning for {source} was given up at {time_s}").
:- new_fact(control, worth_another_try(source), "it is time to try again for {source}").
:- new_fact(scene, turned(azimuth_deg), "the head turned to {azimuth_deg}").

% What the rules do to the system itself.
:- new_fact(control, fired(rule), "the rule {rule} fired").
:- new_fact(control, focused(knowledge_source), "{knowledge_source} runs ahead of others").
:- new_fact(control, started(knowledge_source), "{knowledge_source} has been started").
:- new_fact(control, stopped(knowledge_source), "{knowledge_source} has been stopped").
