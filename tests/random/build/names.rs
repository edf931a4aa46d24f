//! Names that generated code might also want.

use bytespec_front::ir::Spec;
use bytespec_front::upper_camel_case;

use crate::dice::Dice;

/// For fields, parameters, arms and runs: locals, keywords, and methods of traits and views.
pub(crate) const MEMBERS: &str = "r,w,e,at,size,params,order,start,end,element,value,len,index,run,count,data,offset,\
    rng,args,extent,pools,found,stride,reader,it,bytes,origin,trailer,entry,raw,view,rt,_x,Upper,\
    type,self,Self,Self_,self_,fn,match,crate,super,async,gen,\
    into,from,eq,ne,cmp,max,clone,default,fmt,hash,describe,new,validate,as_bytes,to_bytes,encode,decode,iter";
/// For constants and types: the same locals, and the types and generic parameters around them.
const ITEMS: &str = "r,w,e,at,bytes,count,order,value,params,run,start,rng,raw,element,core,std,\
    E,T,W,Result,Option,Vec,String,Box,Default,Error,Reader,Endian,Self_";
const VARIANTS: &str = "Self,Self_,self,type,None,Ok,Error,Item,SIZE,ALL,from,into,value,a";
/// What follows a struct's name, or that and a field's, in the names of helper types.
const SUFFIXES: &str = "_Element0,_Element1,Element,View,Params,Editor,_";

/// Gives some of a spec's types, constants, variants, runs and parameters such names, as far as the checker allows.
pub(crate) fn make_awkward(dice: &Dice, mut text: String, mut spec: Spec) -> (String, Spec) {
    for (plain, awkward) in [
        ("TWO Closed Open Tag Magic Low High Wide S0 S1 S2 S3", ITEMS),
        ("A B C", VARIANTS),
        ("flag small delta p0 p1", MEMBERS),
    ] {
        for old in plain.split(' ').filter(|_| dice.one_in(2)) {
            let like_helper =
                helper_name(dice, &spec).filter(|_| awkward == ITEMS && dice.one_in(3));
            let renamed = rename(
                &text,
                old,
                &like_helper.unwrap_or_else(|| dice.word(awkward).to_owned()),
            );
            if let Ok(checked) = bytespec_front::compile("random.bspec", &renamed) {
                (text, spec) = (renamed, checked);
            }
        }
    }
    (text, spec)
}

fn helper_name(dice: &Dice, spec: &Spec) -> Option<String> {
    let item = dice.pick(&spec.structs)?;
    let field = &dice.pick(&item.vars)?.name.text;
    let field = dice.maybe(1 + dice.below(2), || upper_camel_case(field));
    Some(format!("{}{field}{}", item.name.text, dice.word(SUFFIXES)))
}

fn rename(text: &str, old: &str, new: &str) -> String {
    let mut renamed = text.to_owned();
    for lexeme in bytespec_front::lex(text).into_iter().rev() {
        if text[lexeme.range.clone()] == *old {
            renamed.replace_range(lexeme.range, new);
        }
    }
    renamed
}
