// Whether a present type still serves the programs that were written for a released one. Both may gain optional fields
// and unions may gain members, but nothing may go or change its kind.

export type Holds<Claim extends true> = Claim;

/** For what a program reads. It may not become null or optional either. */
export type StillRead<Then, Now> = Kept<Then, Now, "read">;

/** For what a program writes. It may not gain a required field either. */
export type StillWritten<Then, Now> = [Then] extends [Now] ? Kept<Then, Now, "written"> : false;

export type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

type Kept<Then, Now, Use> = unknown extends Then
  ? Same<Then, Now>
  : false extends EachMemberKept<Then, Now, Use>
    ? false
    : Use extends "read"
      ? [Now] extends [Kind<Then>]
        ? true
        : false
      : true;

type Kind<T> = T extends string ? string : T extends object ? object : T;

type EachMemberKept<Then, Now, Use> = Then extends unknown ? (true extends KeptBy<Then, Now, Use> ? true : false) : never;

type KeptBy<Then, Now, Use> = Now extends unknown
  ? [Then, Now] extends [readonly (infer ThenItem)[], readonly (infer NowItem)[]]
    ? Kept<ThenItem, NowItem, Use>
    : Then extends object
      ? Same<keyof LostFields<Then, Now, Use>, never>
      : Then extends Now
        ? true
        : false
  : never;

type LostFields<Then, Now, Use> = {
  [Key in keyof Then as Key extends keyof Now ? (Kept<Then[Key], Now[Key], Use> extends true ? never : Key) : Key]: Key;
};

export type Refused = [
  Holds<Same<StillRead<{ a: { b?: string }[] }, { a: { c?: string }[] }>, false>>,
  Holds<Same<StillRead<{ a: string }, { a: string | null }>, false>>,
  Holds<Same<StillRead<{ a: "x" | "y" }, { a: "x" }>, false>>,
  Holds<Same<StillWritten<{ a?: string; b?: string }, { a?: string }>, false>>,
  Holds<Same<StillWritten<{ a: string }, { a: string; b: string }>, false>>,
];

export type Allowed = [
  Holds<StillRead<{ a: "x" }, { a: "x" | "y"; b: string }>>,
  Holds<StillWritten<{ a: string }, { a?: string; b?: string }>>,
];
