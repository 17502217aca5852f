is_truthy_value = bool
