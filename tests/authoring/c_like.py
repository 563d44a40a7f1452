"""An unambiguous grammar of about 200 rules for a language like C, and mistakes to plant in it."""

_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]

_RULES = """
Unit -> External | Unit External
External -> Function | Declaration
Function -> Specifiers Id "(" Parameters? ")" Block
Declaration -> Specifiers ";" | Specifiers Inits ";"
Inits -> Init | Inits "," Init
Init -> Declarator | Declarator "=" Initializer
Initializer -> Assign | "{" Initializers "}" | "{" Initializers "," "}"
Initializers -> Initializer | Initializers "," Initializer
Specifiers -> Type | Storage Specifiers | Qualifier Specifiers
Storage -> "typedef" | "extern" | "static" | "auto" | "register" | "inline"
Qualifier -> "const" | "volatile" | "restrict"
Type -> "void" | "char" | "short" | "int" | "long" | "float" | "double" | "bool" | Struct | Enum
Struct -> Kind Id "{" Members "}" | Kind "{" Members "}" | Kind Id
Kind -> "struct" | "union"
Members -> Member | Members Member
Member -> Specifiers Fields ";"
Fields -> Field | Fields "," Field
Field -> Declarator | ":" Conditional | Declarator ":" Conditional
Enum -> "enum" "{" Values "}" | "enum" Id "{" Values "}" | "enum" Id
Values -> Value | Values "," Value
Value -> Id | Id "=" Conditional
Declarator -> Pointer Direct | Direct
Direct -> Id Suffix | "(" Declarator ")" Suffix | Id
Suffix -> "[" Conditional? "]" | "(" ")" | "(" Parameters ")" | "(" Parameters "," "..." ")"
Pointer -> "*" | "*" Qualifier | "*" Pointer | "*" Qualifier Pointer
Parameters -> Parameter | Parameters "," Parameter
Parameter -> Specifiers Declarator | TypeName
TypeName -> Specifiers | Specifiers Pointer
Block -> "{" Item* "}"
Item -> Declaration | Statement
Statement -> Open | Closed
Open -> "if" "(" Expr ")" Statement | "if" "(" Expr ")" Closed "else" Open
  | "while" "(" Expr ")" Open | "for" "(" Expr? ";" Expr? ";" Expr? ")" Open
  | Id ":" Open | "case" Conditional ":" Open | "default" ":" Open | "switch" "(" Expr ")" Open
Closed -> Simple | "if" "(" Expr ")" Closed "else" Closed
  | "while" "(" Expr ")" Closed | "for" "(" Expr? ";" Expr? ";" Expr? ")" Closed
  | Id ":" Closed | "case" Conditional ":" Closed | "default" ":" Closed
  | "switch" "(" Expr ")" Closed
Simple -> Block | ";" | Expr ";" | "do" Statement "while" "(" Expr ")" ";" | "goto" Id ";"
  | "continue" ";" | "break" ";" | "return" ";" | "return" Expr ";"
Expr -> Assign | Expr "," Assign
Assign -> Conditional | Unary Assigner Assign
Assigner -> "=" | "*=" | "/=" | "%=" | "+=" | "-=" | "<<=" | ">>=" | "&=" | "^=" | "|="
Conditional -> E0 | E0 "?" Expr ":" Conditional
E10 -> Unary | "(" TypeName ")" E10
Unary -> Postfix | "++" Unary | "--" Unary | Prefix E10 | "sizeof" "(" TypeName ")"
Prefix -> "&" | "*" | "+" | "-" | "~" | "!"
Postfix -> Primary | Postfix "[" Expr "]" | Postfix "(" ")" | Postfix "(" Arguments ")"
  | Postfix "." Id | Postfix "->" Id | Postfix "++" | Postfix "--"
Arguments -> Assign | Arguments "," Assign
Primary -> Id | Constant | "(" Expr ")"
Constant -> re"[0-9]+" | re"[0-9]+[.][0-9]+" | re"'[^' ]'" | "true" | "false" | "NULL"
Id -> re"[x-z][a-z0-9_]*"
"""

SOUND = _RULES + "".join(
    f"E{level} -> E{level + 1}"
    + "".join(f' | E{level} "{operator}" E{level + 1}' for operator in operators.split())
    + "\n"
    for level, operators in enumerate(_LEVELS)
)

DANGLING_ELSE = SOUND.replace('Closed "else" Open', 'Statement "else" Open').replace(
    'Closed "else" Closed', 'Statement "else" Closed'
)
# No fixed lookahead tells an assignment's target from an expression: both may go on for ever.
NOT_LR = DANGLING_ELSE.replace("Unary Assigner", "Target Assigner") + (
    'Target -> Id | Target "[" Expr "]" | Target "." Id\nPrimary -> "(" Arguments "," ")"'
)
NO_PRECEDENCE = SOUND.replace('E7 "<<" E8', 'E7 "<<" E7')
