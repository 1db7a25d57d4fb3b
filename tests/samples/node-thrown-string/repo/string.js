throw 'no stock';
