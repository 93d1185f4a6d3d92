% Front or back? A direction and its mirror about the ears sound almost alike until the head turns.

:- wording(likeliest(source, azimuth_deg, support), "{source} is likeliest at {azimuth_deg}").

%!  candidate(?Source, ?Azimuth, ?Support) is nondet.
%   Support is the sound that fits the direction, tilted by the side that the localiser favours, and a little
%   towards the front.
candidate(Source, Azimuth, Support) :-
    direction(Source, Azimuth, Heard, Favour),
    \+ phantom(Source, Azimuth),
    setting(front_bias, Bias),
    Leaning is 2 * Favour - 1 + Bias * sign(90 - abs(Azimuth)),
    setting(front_back_trust, Trust),
    Support is Heard * (1 + Trust * Leaning).

%!  phantom(?Source, ?Azimuth) is nondet.
%   When the head turned, the sound stayed with the other direction and left this one.
phantom(Source, Azimuth) :-
    told_apart(Source, _, Azimuth, For, Against),
    setting(telling_s, Enough),
    For >= Enough,
    setting(phantom_ratio, Ratio),
    Against =< Ratio * For.

%!  likeliest(?Source, ?Azimuth, ?Support) is nondet.
%   Of equals, the direction further to the front.
likeliest(Source, Azimuth, Support) :-
    candidate(Source, Azimuth, Support),
    \+ better_candidate(Source, Azimuth, Support).

:- wording(better_candidate(source, azimuth_deg, support), "another direction suits {source} better").

better_candidate(Source, Azimuth, Support) :-
    candidate(Source, Other, OtherSupport),
    Frontness is -abs(Azimuth),
    OtherFrontness is -abs(Other),
    OtherSupport-OtherFrontness-Other @> Support-Frontness-Azimuth.

%!  confused(?Source) is nondet.
%   Two directions that mirror each other about the ears fit the sound almost equally well.
confused(Source) :-
    likeliest(Source, Best, BestSupport),
    candidate(Source, Rival, RivalSupport),
    \+ same_place(Best, Rival),
    setting(rival_ratio, Ratio),
    RivalSupport >= Ratio * BestSupport.

%!  rival(?Source, ?Azimuth) is nondet.
rival(Source, Azimuth) :-
    confused(Source),
    candidate(Source, Azimuth, _),
    \+ likeliest(Source, Azimuth, _).

%!  located(?Source, ?Azimuth) is nondet.
%   The direction that is reported: after a turn settled it, with a rival still standing, or with none.
located(Source, Azimuth) :-
    ruled_out(Source, _),
    likeliest(Source, Azimuth, _),
    believed(Source).
located(Source, Azimuth) :-
    confused(Source),
    likeliest(Source, Azimuth, _),
    believed(Source).
located(Source, Azimuth) :-
    likeliest(Source, Azimuth, _),
    \+ confused(Source),
    believed(Source).

%!  confidence(?Source, ?Value) is nondet.
%   The chance that the source is within 5° of there. It grows with the sound heard, is shared with any rival,
%   and falls where the source has been heard only from the side.
confidence(Source, Value) :-
    located(Source, Azimuth),
    candidate(Source, Azimuth, Support),
    setting(rival_power, Power),
    aggregate_all(sum(Odds), rival_odds(Source, Support, Power, Odds), Against),
    aggregate_all(sum(Error), blur(Source, Error), Blur),
    setting(half_sure_s, HalfSure),
    setting(half_sure_deg, HalfSharp),
    Real is 1 - 1 / (1 + (Support / HalfSure) ^ 2),
    Sharp is 1 / (1 + (Blur / HalfSharp) ^ 4),
    Value is round(100 * Real * Sharp / (1 + Against)) / 100.

:- wording(rival_odds(source, support, power, odds), "the odds of a rival of {source} are {odds}").

%   The localiser's leaning is right more often than the little support that it is trusted with.
rival_odds(Source, Support, Power, Odds) :-
    rival(Source, Rival),
    candidate(Source, Rival, RivalSupport),
    Odds is (RivalSupport / (Support + 0.0001)) ^ Power.
